#include "hw/dpdk/plan.h"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "hw/dpdk/pool_layout.h"
#include "model/base/error.h"
#include "tests/support/checks.h"

namespace wiretwin::hw::dpdk {
namespace {

Job job_on(const Port& port, Count rails = 1) {
  Job job{.ports = std::vector<Port>(static_cast<std::size_t>(rails), port), .run_id = 0xbeef};
  job.cell = {.transport = Transport::dpdk,
              .payload = Bytes{1000},
              .batch = 1,
              .pairs = 1,
              .tx_queues = 1,
              .rx_queues = 1,
              .tx_depth = 1000,
              .rx_depth = 1000,
              .direction = Direction::both,
              .mtu = Bytes{9000},
              .rails = rails};
  return job;
}

Count destination_port(const TxPath& route) {
  return std::to_integer<Count>(route.headers[36]) * 256 +
         std::to_integer<Count>(route.headers[37]);
}

TEST_CASE("with no endpoints, a rail is a memif named after the run") {
  const DevicePlan plan = plan_device(job_on({}, 2), 1);
  CHECK(plan.arguments ==
        "net_memif1,role=server,socket=wiretwin-0000beef-1,socket-abstract=yes,"
        "bsize=1088,rsize=10");
  CHECK(plan.rx_depth == 1024);
  CHECK(plan.rx_burst == 8);
}

TEST_CASE("pipelines are dealt out over the rails") {
  Job job = job_on({}, 2);
  job.cell.pairs = 3;
  CHECK(plan_device(job, 0).pipelines == 2);
  CHECK(plan_device(job, 1).pipelines == 1);
}

TEST_CASE("senders load the receivers evenly, and keep to their own pipeline") {
  for (const Port& port : {Port{}, Port{.vdev = "net_null0"}}) {
    Job job = job_on(port);
    job.cell.pairs = 2;
    job.cell.tx_queues = 2;
    job.cell.rx_queues = 3;
    const DevicePlan plan = plan_device(job, 0);
    std::vector<Count> routes_to(6);
    for (Count sender = 0; sender < 4; ++sender) {
      for (const TxPath& route : plan.routes_of(sender, {}, {.port = 100})) {
        const Count receiver = destination_port(route) - 100;
        ++routes_to.at(static_cast<std::size_t>(receiver));
        CHECK(receiver % 2 == sender % 2);
        CHECK(route.queue % 4 == sender);
        CHECK(route.queue < plan.tx_queues);
        if (plan.kind == DeviceKind::memif) {
          CHECK(std::ranges::count(plan.queues_of(receiver), route.queue) == 1);
        }
      }
    }
    CHECK(routes_to.front() > 0);
    CHECK(std::ranges::count(routes_to, routes_to.front()) == 6);
  }
}

TEST_CASE("what a device cannot do is an error") {
  Job job = job_on({});
  SUBCASE("two depths") { job.cell.tx_depth = 512; }
  SUBCASE("too deep") { job.cell.tx_depth = job.cell.rx_depth = 32768; }
  SUBCASE("too many rings") {
    job.cell.tx_queues = 16;
    job.cell.rx_queues = 17;
  }
  SUBCASE("a contrary option") { job.ports[0].vdev = "net_memif0,rsize=4"; }
  SUBCASE("too few ports") {
    job.ports[0].port = 65535;
    job.cell.rx_queues = 2;
  }
  CHECK_THROWS_AS(plan_device(job, 0), std::runtime_error);
}

TEST_CASE("a missing PCI device is the host's lack") {
  CHECK_THROWS_WITH_AS(plan_device(job_on({.pci = "ffff:ff:1f.7,mprq_en=1"}), 0),
                       doctest::Contains("no PCI device ffff:ff:1f.7."), HostError);
}

TEST_CASE("each of a pool's buffers ends in the page that it starts in, and the pages are few") {
  constexpr Bytes kPageSize = PoolLayout::kPageSize;
  for (const Count stride : {192, 2176, 8320, 9344, 65535}) {
    for (const Count buffers : {1, 224, 225, 22'592, 268'352}) {
      const PoolLayout layout{buffers, Bytes{stride}};
      Count room = 0;
      bool is_within = true;
      for (Count page = 0; page < layout.pages(); ++page) {
        const Bytes start = PoolLayout::area_offset(page);
        const Bytes end = start + layout.area_size();
        is_within &= start / kPageSize == (end - Bytes{1}) / kPageSize && end <= layout.size();
        room += layout.area_size() / layout.stride;
      }
      CHECK(is_within);
      CHECK(room >= buffers);
      CHECK(layout.size().count() <= stride * buffers * 33 / 32 + 2 * kPageSize.count());
    }
  }
  CHECK(PoolLayout{268'352, Bytes{9344}}.pages() < 1200);
}

}  // namespace
}  // namespace wiretwin::hw::dpdk
