#include "hw/socket/sockets.h"

int main() {
  namespace hw = wiretwin::hw;
  return hw::run_worker(
      [](const hw::Job& job, hw::Engine* /*engine*/) {
        return job.cell.transport == wiretwin::Transport::tcp ? hw::open_tcp_link(job)
                                                              : hw::open_udp_link(job);
      },
      hw::open_tcp_mesh);
}
