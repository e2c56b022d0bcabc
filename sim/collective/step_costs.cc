#include "sim/collective/step_costs.h"

#include <algorithm>

#include "model/workload/collective.h"
#include "model/workload/nccl.h"

namespace wiretwin::sim {
namespace {

/// What a channel's threads write in one pass with each kind of flags.
constexpr Bytes kLowLatencyPass{512L * 8};
constexpr Bytes kLl128Pass{640L * 60};
/// Tells the peers that data lies ready for the NVSwitch to fetch.
constexpr Bytes kSignal{8};

Duration time_within(Rate share, Bytes size) {
  return share > Rate{} ? share.time_for(size) : Duration{};
}

Bytes times(Bytes size, double factor) {
  return Bytes{nearest(static_cast<double>(size.count()) * factor)};
}

/// How many of a GPU's kernels store over NVLink at once, for each channel.
double storing_kernels(const Schedule& schedule) {
  const auto per_host = static_cast<double>(schedule.ranks_per_host);
  // A chain's last GPU stores to none of the others, and channels take turns at being last.
  const double in_chain = (per_host - 1) / per_host;
  if (schedule.algorithm == Algorithm::tree && schedule.collective == Collective::all_reduce) {
    return 2 * in_chain;
  }
  const bool leaves_host = schedule.ranks > schedule.ranks_per_host;
  return schedule.algorithm == Algorithm::ring && leaves_host && !is_exchange(schedule.collective)
             ? in_chain
             : 1;
}

Duration enqueue_time(Inputs& inputs, Count channels) {
  const CollectiveProfile& profile = inputs[&Software::collective];
  const Collective collective = inputs[&Cell::collective];
  const Count peers = collective == Collective::all_to_all ? inputs[&Cell::ranks] : 1;
  const Duration each = profile.enqueue_cost +
                        (is_exchange(collective) ? profile.enqueue_peer_cost * peers
                                                 : profile.enqueue_channel_cost * (channels - 1));
  return each > Duration{} ? each * inputs[&Cell::gpus_per_thread] : each;
}

}  // namespace

StepCosts::StepCosts(Inputs& inputs, const Schedule& schedule, const CollectiveSeries& series)
    : profile_(inputs[&Software::collective]),
      collective_(schedule.collective),
      protocol_(inputs[&Cell::protocol]),
      per_host_(schedule.ranks_per_host),
      uses_switch_(uses_nvswitch(schedule.algorithm)),
      is_exchange_(is_exchange(inputs[&Cell::collective])),
      fixed_(profile_.step_cost +
             (protocol_ == Protocol::bulk ? profile_.barrier_cost : Duration{}) +
             (protocol_ == Protocol::ll128 ? profile_.ll128_cost : Duration{})),
      launch_(profile_.launch_cost + (is_exchange_ ? profile_.exchange_cost : Duration{})) {
  const Cell& cell = inputs.reading().cell;
  const Count channels = series.channels * series.bundle;
  // Where a step computes, the launches run ahead during its kernels.
  if (!computes_first(cell) && !cell.is_llm_step()) {
    enqueue_ = enqueue_time(inputs, channels);
  }
  const auto sharers = static_cast<double>(channels);
  if (profile_.on_gpu && profile_.multiprocessors > 0) {
    const GpuSpec& gpu = inputs[&Platform::gpu];
    multiprocessors_ =
        gpu.sm_copy *
        (static_cast<double>(std::min(profile_.multiprocessors, gpu.sms)) * series.kernels);
    // Kernels that need all the multiprocessors run one after another.
    memory_ = gpu.memory / static_cast<double>(
                               std::clamp<Count>(gpu.sms / profile_.multiprocessors, 1, channels));
    host_memory_ = has_gpudirect(cell, inputs.reading().platform) ? Rate{} : gpu.copy / sharers;
  }
  if (profile_.on_gpu && (is_run_by_nccl(cell, profile_) || uses_switch_)) {
    joins_steps_ =
        collective_ == Collective::all_reduce &&
        (schedule.algorithm == Algorithm::tree || schedule.algorithm == Algorithm::nvls_tree);
    groups_ = uses_switch_ ? 4 : 1 + static_cast<Count>(is_exchange_ || joins_steps_);
    // Stores interleave finely, so kernels that make them at once get equal shares.
    nvlink_ = per_host_ > 1 ? inputs[&Platform::node].nvlink / (sharers * storing_kernels(schedule))
                            : Rate{};
  }
}

Duration StepCosts::copying(Bytes size, const StepData& received, const StepData& sent) const {
  // A sum has a second operand to read, and data that is passed on is also kept.
  const Count passes = !received.is_empty() && (received.reduces || !sent.is_empty()) ? 3 : 2;
  const bool meets_network = received.beyond + sent.beyond > Bytes{};
  Rate most = received.reduces ? profile_.reduce_rate : profile_.copy_rate;
  double slowdown = protocol_ == Protocol::ll128 ? profile_.ll128_slowdown : 1;
  if (protocol_ == Protocol::low_latency) {
    most = profile_.low_latency_rate;
    slowdown = profile_.low_latency_slowdown;
  }
  // A multiprocessor has only so many loads under way, so its time and the memory's add up.
  const Duration on_gpu = time_within(multiprocessors_, size) + time_within(memory_, size * passes);
  const Duration staging =
      meets_network ? time_within(host_memory_, times(size, wire_factor(protocol_))) : Duration{};
  return std::max({most.time_for(size), scaled(on_gpu, slowdown), staging});
}

Duration StepCosts::storing(Bytes on_link) const { return time_within(nvlink_, on_link); }

StepWork StepCosts::work(const StepData& received, const StepData& sent) const {
  if (uses_switch_) {
    return switched_work(received, sent);
  }
  const bool goes_down = joins_steps_ && !sent.reduces && !received.reduces;
  // What goes down to several children is read once.
  const bool is_further_copy = goes_down && received.is_empty();
  const Bytes size = profile_.on_gpu ? std::max(received.all(), sent.all()) : received.all();
  const Duration own = is_further_copy ? Duration{} : copying(size, received, sent);
  const Duration moving = std::max(own, storing(times(sent.in_host, wire_factor(protocol_))));
  // The second group takes in what an exchange brings, or what comes down a tree.
  const bool is_second = groups_ > 1 && (goes_down || (is_exchange_ && !received.is_empty()));
  const Bytes pass = protocol_ == Protocol::ll128 ? kLl128Pass : kLowLatencyPass;
  const bool streams = protocol_ != Protocol::bulk && size > pass;
  return {.group = is_second ? 1 : 0,
          .fixed = is_further_copy ? Duration{} : fixed_,
          .moving = moving,
          .stalled = moving - own,
          .usable_after = streams ? scaled(moving, pass.bits() / size.bits()) : moving};
}

// One group copies a rank's data to where the switch can fetch it, one fetches sums, one multicasts
// what other hosts have added to, and one copies the results out. Those that use the switch wait
// for it.
StepWork StepCosts::switched_work(const StepData& received, const StepData& sent) const {
  const Bytes block = std::max(received.in_host, sent.in_host) / (per_host_ - 1);
  const bool fetches = received.reduces && received.in_host > Bytes{};
  const bool multicasts = !sent.reduces && sent.in_host > Bytes{};
  StepWork work{.fixed = fixed_};
  if (fetches || multicasts) {
    const Duration own = copying(block, received, sent);
    // A reduce-scatter's data has crossed with its signals.
    const bool has_crossed = collective_ == Collective::reduce_scatter;
    work.moving = std::max(
        own, has_crossed ? Duration{} : storing(on_link(block, true, false) * (per_host_ - 1)));
    work.stalled = work.moving - own;
    work.fixed += profile_.nvls_cost;
  } else {
    work.moving =
        copying(std::max({block * per_host_, received.beyond, sent.beyond}), received, sent);
  }
  work.usable_after = work.moving;
  if (received.reduces && !received.is_empty()) {
    work.group = 1;
  } else if (!sent.reduces) {
    work.group = sent.is_empty() ? 3 : 2;
  }
  return work;
}

Bytes StepCosts::on_link(Bytes data, bool is_in_host, bool reduces) const {
  if (!uses_switch_ || !is_in_host) {
    return times(data, wire_factor(protocol_));
  }
  // Each GPU's links carry a block of every rank's, its own included. In an all-reduce they carry
  // that both ways at once, and one more block besides.
  const bool is_all_reduce = collective_ == Collective::all_reduce;
  if (is_all_reduce && reduces) {
    return kSignal;
  }
  return data * (per_host_ + (is_all_reduce ? 1 : 0)) / (per_host_ - 1);
}

}  // namespace wiretwin::sim
