// Eight hosts send TCP to a ninth through a switch, under CUBIC and then under DCTCP (RFC 8257),
// which this file brings. Both fill the cable, but DCTCP keeps the switch's queue short.
#include <algorithm>
#include <iostream>
#include <memory>
#include <string>

#include "model/catalog.h"
#include "model/variable.h"
#include "scenarios/built_in.h"
#include "sim/simulation.h"

namespace {

using namespace wiretwin;

/// Reno, whose window shrinks once in a round trip by half the share of data that was marked.
class Dctcp final : public sim::CongestionControl {
 public:
  explicit Dctcp(Bytes segment) : segment_(segment.bits() / 8), window_(10 * segment_) {}

  bool wants_marks() const override { return true; }
  Bytes window() const override { return Bytes{nearest(window_)}; }

  void on_ack(const sim::Acknowledgement& ack) override {
    const double acked = ack.acked.bits() / 8;
    acked_ += acked;
    marked_ += ack.marked.bits() / 8;
    is_starting_ = is_starting_ && marked_ == 0;
    window_ += is_starting_ ? acked : segment_ * acked / window_;
    if (ack.time >= round_ends_at_) {
      alpha_ += kGain * (marked_ / acked_ - alpha_);
      shrink(marked_ > 0 ? alpha_ / 2 : 0);
      acked_ = marked_ = 0;
      round_ends_at_ = ack.time + ack.round_trip;
    }
  }

  void on_loss(Instant /*now*/) override {
    is_starting_ = false;
    shrink(0.5);
  }
  void on_timeout(Instant /*now*/) override { shrink(1); }

 private:
  static constexpr double kGain = 1.0 / 16;

  void shrink(double share) { window_ = std::max(window_ * (1 - share), 2 * segment_); }

  double segment_;  ///< In bytes, as are the next three.
  double window_;
  double acked_ = 0;
  double marked_ = 0;
  double alpha_ = 1;
  bool is_starting_ = true;
  Instant round_ends_at_;
};

void run_incast(const std::string& title, const Setup& setup,
                const sim::CongestionControlFactory& control) {
  sim::Simulation simulation;
  const sim::NodeId top = simulation.add_switch("top", setup);
  const sim::NodeId sink = simulation.add_host("sink", setup);
  simulation.connect(sink, top, Rate::gbps(10));
  for (int i = 1; i <= 8; ++i) {
    const sim::NodeId sender = simulation.add_host("sender" + std::to_string(i), setup);
    simulation.connect(sender, top, Rate::gbps(10));
    simulation.install_stream(sender, sink, setup, control);
  }
  const sim::Counters counters = simulation.run(std::chrono::seconds(2));
  const Outcome& total = counters.total.outcome;
  const Bytes queue =
      std::ranges::max(counters.ports, {}, &sim::PortCounters::peak_queue).peak_queue;
  std::cout << title << ": " << total.gbps.value_or(0) << " Gb/s predicted, "
            << total.drops_switch.value_or(0) << " drops, queue of at most " << queue.count() / 1000
            << " kB\n";
}

}  // namespace

int main() {
  Cell cell;
  // DCTCP wants every packet marked beyond one threshold.
  for (const auto& [name, text] : {std::pair{"transport", "tcp"},
                                   {"payload_bytes", "1MiB"},
                                   {"mtu", "1500"},
                                   {"pfc", "false"},
                                   {"switch.buffer", "4MiB"},
                                   {"switch.ecn_min", "100kB"},
                                   {"switch.ecn_max", "100kB"}}) {
    const Variable& variable = variable_named(name);
    variable.write(cell, variable.domain.parse(name, text));
  }
  Catalog catalog(built_in_descriptions());
  const Setup setup = catalog.resolve(cell);
  run_incast("CUBIC", setup, {});
  run_incast("DCTCP", setup, [](const sim::ConnectionInfo& connection) {
    return std::make_unique<Dctcp>(connection.packet_size);
  });
}
