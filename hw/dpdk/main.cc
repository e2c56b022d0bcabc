// The DPDK worker: a device for each rail, and a thread for each of its pipelines' queues.
#include <algorithm>
#include <deque>
#include <memory>
#include <stdexcept>
#include <vector>

#include "hw/dpdk/device.h"
#include "hw/dpdk/eal.h"
#include "hw/dpdk/plan.h"
#include "hw/dpdk/queues.h"
#include "hw/worker/link.h"
#include "model/network/wire.h"

namespace wiretwin::hw::dpdk {
namespace {

std::vector<DevicePlan> plan_devices(const Job& job) {
  std::vector<DevicePlan> plans;
  for (Count rail = 0; rail < job.cell.rails; ++rail) {
    DevicePlan plan = plan_device(job, rail);
    if (std::ranges::count(plans, plan.name, &DevicePlan::name) > 0) {
      throw std::runtime_error("two rails name the same device, " + plan.name);
    }
    plans.push_back(std::move(plan));
  }
  return plans;
}

class DpdkLink final : public Link {
 public:
  DpdkLink(const Job& job, const std::vector<DevicePlan>& plans, Engine* engine)
      : job_(job), eal_(plans) {
    for (const DevicePlan& plan : plans) {
      devices_.emplace_back(eal_, plan, engine);
    }
    // A memif client can start only once its server has, so the near end waits until `connect`.
    if (!job.is_near) {
      std::ranges::for_each(devices_, &EthernetDevice::start);
    }
  }

  Address address() override {
    std::vector<UdpEndpoint> stations(devices_.size());
    std::ranges::transform(devices_, stations.begin(), &EthernetDevice::station);
    return {to_text(stations)};
  }

  void connect(const Address& peer) override {
    if (job_.is_near) {
      std::ranges::for_each(devices_, &EthernetDevice::start);
    }
    std::ranges::for_each(devices_, &EthernetDevice::await_link);
    const std::vector<UdpEndpoint> stations = parse_stations(peer.text);
    for (Count pipeline = 0; pipeline < flows_of(job_.cell); ++pipeline) {
      const auto rail = static_cast<std::size_t>(pipeline % job_.cell.rails);
      add_pipeline(devices_[rail], pipeline / job_.cell.rails, stations.at(rail));
    }
  }

  std::vector<Sender*> senders() override { return pointers_to<Sender>(senders_); }
  std::vector<Receiver*> receivers() override { return pointers_to<Receiver>(receivers_); }
  void enter_thread() override { Eal::register_thread(); }
  void check_health() override { std::ranges::for_each(devices_, &EthernetDevice::check_link); }

  DeviceCounts counts() override {
    DeviceCounts sum;
    for (EthernetDevice& device : devices_) {
      add_rail(sum, device.counts());
    }
    return sum;
  }

  Facts facts() override { return devices_.front().facts(); }

 private:
  void add_pipeline(const EthernetDevice& device, Count place_on_rail, const UdpEndpoint& peer) {
    const DevicePlan& plan = device.plan();
    for (Count i = place_on_rail; plan.sends && i < plan.senders; i += plan.pipelines) {
      senders_.emplace_back(device, i, peer);
    }
    for (Count i = place_on_rail; plan.receives && i < plan.receivers; i += plan.pipelines) {
      receivers_.emplace_back(device, i);
    }
  }

  Job job_;
  Eal eal_;
  std::deque<EthernetDevice> devices_;
  std::deque<QueueSender> senders_;
  std::deque<QueueReceiver> receivers_;
};

std::unique_ptr<Link> open_link(const Job& job, Engine* engine) {
  return std::make_unique<DpdkLink>(job, plan_devices(job), engine);
}

}  // namespace
}  // namespace wiretwin::hw::dpdk

int main() { return wiretwin::hw::run_worker(wiretwin::hw::dpdk::open_link); }
