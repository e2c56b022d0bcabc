// The worker for `transport: roce`.
#include <memory>

#include "hw/roce/roce_link.h"
#include "hw/roce/roce_mesh.h"

int main() {
  namespace hw = wiretwin::hw;
  return hw::run_worker(
      [](const hw::Job& job, hw::Engine* engine) -> std::unique_ptr<hw::Link> {
        return std::make_unique<hw::roce::RoceLink>(job, engine);
      },
      hw::roce::open_mesh);
}
