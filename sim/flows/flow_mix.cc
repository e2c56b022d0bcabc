#include "sim/flows/flow_mix.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace wiretwin::sim {
namespace {

/// Longer than TCP's first time-outs. Flows that get nowhere in this long are stuck.
constexpr Duration kDrainPatience = std::chrono::seconds(1);

}  // namespace

FlowMix::FlowMix(Testbed& testbed, ListedTraffic& traffic,
                 std::function<void(const EndedFlow&)> on_end)
    : testbed_(testbed),
      world_(testbed.world()),
      traffic_(traffic),
      on_end_(std::move(on_end)),
      transfers_(testbed, traffic, [this](const EndedFlow& flow) { this->on_end(flow); }),
      order_(static_cast<std::size_t>(traffic.size())) {
  std::iota(order_.begin(), order_.end(), 0);
  for (const Count flow : order_) {
    if (traffic.lasts(flow)) {
      lasting_.push_back(flow);
      testbed.add_flow(traffic.info_of(flow));
    }
  }
  std::ranges::stable_sort(order_, {}, [&](Count flow) { return traffic[flow].start; });
}

void FlowMix::schedule_next() {
  if (begun_ < order_.size()) {
    world_.at(Instant{traffic_[order_[begun_]].start}, Callback::to<&FlowMix::begin_due>(this));
  }
}

void FlowMix::begin_due() {
  const Count flow = order_[begun_++];
  if (traffic_.lasts(flow)) {
    const auto place =
        static_cast<std::size_t>(std::ranges::lower_bound(lasting_, flow) - lasting_.begin());
    Meter& meter = testbed_.meters().flows()[place];
    std::unique_ptr<Stream> stream = traffic_.make_lasting(testbed_, flow, meter);
    if (stream->until() != Instant::max()) {
      world_.at(stream->until(), Callback::to<&Meter::read_gauges>(&meter));
    }
    stream->start();
    testbed_.install_stream(std::move(stream), place, 1);
  } else {
    transfers_.begin(flow);
  }
  schedule_next();
  stop_if_quiet();
}

void FlowMix::on_end(const EndedFlow& flow) {
  on_end_(flow);
  stop_if_quiet();
}

void FlowMix::stop_if_quiet() {
  if (stops_when_quiet_ && begun_ == order_.size() && transfers_.running() == 0) {
    world_.stop();
  }
}

RunTotals FlowMix::run(Duration duration) {
  stops_when_quiet_ = true;
  stop_if_quiet();
  world_.run_until(Instant{duration});
  const bool is_quiet = world_.has_stopped();
  world_.resume();
  if (is_quiet && !lasting_.empty()) {
    stops_when_quiet_ = false;
    return run_streams(testbed_, duration);
  }
  transfers_.give_up(false);
  // What lasts goes on meanwhile, as it did for the earlier flows, but counts no more.
  const RunTotals in_time = totals_so_far(testbed_);
  drain();
  RunTotals run = lasting_.empty() ? totals_so_far(testbed_) : in_time;
  run.duration = std::max(run.duration, duration);
  return run;
}

void FlowMix::drain() {
  const auto progress = [&] {
    double landed = 0;
    for (std::size_t flow = lasting_.size(); flow < testbed_.flows().size(); ++flow) {
      const Counts& totals = testbed_.meters().flows()[flow].totals();
      landed += totals[Tally::landed] + totals.dropped();
    }
    return landed;
  };
  for (double before = -1;
       transfers_.running() > 0 && std::exchange(before, progress()) < progress();) {
    world_.run_until(world_.now() + kDrainPatience);
  }
  transfers_.give_up(true);
}

}  // namespace wiretwin::sim
