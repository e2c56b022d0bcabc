#include "analysis/explain/changes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>

#include "model/network/wire.h"
#include "model/workload/collective.h"

namespace wiretwin {
namespace {

constexpr double kJumboMtu = 9000;
constexpr double kWidestSlot = 16;
/// What a ConnectX takes in one request, less the headers.
constexpr double kMostInlineBytes = 972;
/// Queues and buffers cost only memory, so they grow in larger steps than hardware does.
constexpr double kBufferStep = 4;
/// A step from a very shallow queue would still leave it too shallow to show what depth can do.
constexpr double kUsualDepth = 512;

class ChangeList {
 public:
  explicit ChangeList(const Setup& setup) : setup_(setup) {}

  double value_of(std::string_view name) const {
    return std::get<double>(variable_named(name).read(setup_));
  }

  /// Keeps the assignments that alter something, and the change if any does.
  void add(Effort effort, std::string words, std::vector<Assignment> assignments,
           double factor = 1) {
    std::erase_if(assignments, [&](const Assignment& each) {
      return variable_named(each.name).read(setup_) == each.value;
    });
    if (!assignments.empty()) {
      changes_.push_back({effort, std::move(words), std::move(assignments), factor});
    }
  }

  /// Multiplies the values, as far as their ranges allow.
  void scale(Effort effort, std::string words, std::initializer_list<std::string> names,
             double factor, double at_least = 0) {
    std::vector<Assignment> assignments;
    for (const std::string& name : names) {
      assignments.push_back({name, std::min(std::max(value_of(name) * factor, at_least),
                                            variable_named(name).domain.max)});
    }
    add(effort, std::move(words), std::move(assignments), factor);
  }

  /// Doubles a number of things, such as queues.
  void multiply(Effort effort, std::string_view thing, const std::string& name) {
    scale(effort,
          value_of(name) == 1 ? fmt::format("a second {}", thing)
                              : fmt::format("twice the {}s", thing),
          {name}, 2);
  }

  std::vector<Change> take() { return std::move(changes_); }

 private:
  const Setup& setup_;
  std::vector<Change> changes_;
};

void add_jumbo_frames(ChangeList& list) {
  if (list.value_of("mtu") < kJumboMtu) {
    list.add(Effort::tuning, "jumbo frames", {{"mtu", kJumboMtu}});
  }
}

void add_transport_tuning(ChangeList& list, const Setup& setup) {
  constexpr Effort kEffort = Effort::tuning;
  const Cell& cell = setup.cell;
  if (cell.transport == Transport::dpdk) {
    list.multiply(kEffort, "receive queue", "rx_queues");
    list.multiply(kEffort, "send queue", "tx_queues");
  }
  add_jumbo_frames(list);
  if (is_socket(cell.transport)) {
    list.scale(kEffort, "larger socket buffers", {"socket_buffer_bytes"}, kBufferStep);
    if (setup.platform.nic.interrupt_cores < cell.pairs * cell.directions()) {
      list.add(kEffort, "interrupts on more cores",
               {{"nic.interrupt_cores", static_cast<double>(cell.pairs * cell.directions())}});
    }
  } else {
    list.scale(kEffort, "deeper send queues", {"tx_depth"}, kBufferStep, kUsualDepth);
  }
  const bool is_roce = cell.transport == Transport::roce;
  const bool posts_receives =
      cell.roce_op == RoceOp::send || (cell.roce_op == RoceOp::write && cell.has_workload());
  if (is_roce ? posts_receives : cell.transport != Transport::tcp) {
    list.scale(kEffort, "deeper receive queues", {"rx_depth"}, kBufferStep, kUsualDepth);
  }
  if (is_roce && posts_receives) {
    list.add(kEffort, "the shortest RNR timer",
             {{"rnr_timer_ms", variable_named("rnr_timer_ms").domain.min}});
  }
  list.scale(kEffort, "larger batches", {"batch"}, kBufferStep);
  list.add(kEffort, "own cores in one cluster", {{"placement", "split"}});
}

void add_workload_changes(ChangeList& list, const Setup& setup) {
  const Cell& cell = setup.cell;
  if (cell.overlap) {
    list.scale(Effort::tuning, "more compute buffers", {"workload_buffers"}, 2);
  }
  list.add(Effort::tuning, "receiving while computing", {{"overlap", "true"}});
  const GpuSpec& gpu = setup.platform.gpu;
  const bool on_gpu = cell.workload_device == WorkloadDevice::gpu;
  if (on_gpu && !gpu.integrated && !is_socket(cell.transport)) {
    list.add(Effort::hardware, "GPUDirect", {{"gpu.gpudirect", "true"}});
  }
  if (on_gpu && !gpu.integrated) {
    list.scale(Effort::hardware, "copies to the GPU twice as fast", {"gpu.copy"}, 2);
  }
  if (cell.workload_time > Duration{}) {
    // A timed call owes nothing to the platform's values.
    list.scale(Effort::hardware, "compute twice as fast", {"workload_us"}, 0.5);
  } else if (on_gpu) {
    const std::string rate =
        cell.workload == Workload::gemm_fp16 ? "gpu.fp16_tflops" : "gpu.fp32_tflops";
    list.scale(Effort::hardware, "a GPU twice as fast", {rate, "gpu.memory"}, 2);
  } else {
    list.add(Effort::tuning, "computing on the GPU", {{"workload_device", "gpu"}});
  }
}

void add_scaling(ChangeList& list, const Setup& setup) {
  const Cell& cell = setup.cell;
  const bool is_dpdk = cell.transport == Transport::dpdk;
  if (const Count rails = std::min(2 * cell.rails, setup.platform.pcie.rails); rails > cell.rails) {
    // A connection stays on one rail, so each rail needs one. DPDK starts its own pipelines.
    const Count pairs = is_dpdk ? cell.pairs : std::max(cell.pairs, rails);
    list.add(Effort::scaling, rails == 2 ? "the second rail" : "more rails",
             {{"rails", static_cast<double>(rails)}, {"pairs", static_cast<double>(pairs)}});
  }
  const Count flows = flows_of(cell);
  const std::string_view flow = is_dpdk ? "pipeline" : "connection";
  list.scale(Effort::scaling,
             flows == 1 ? fmt::format("a second {}", flow) : fmt::format("twice the {}s", flow),
             {"pairs"}, 2, static_cast<double>(2 * flows));
}

void add_traffic(ChangeList& list, const Cell& cell) {
  // A sensor's rate is not the user's to choose.
  if (!cell.has_bursts() && !cell.has_stalls() && cell.sender_platform.empty()) {
    list.add(Effort::traffic, "no pacing", {{"target_gbps", 0.0}});
  }
  // With a workload, a larger message may only mean that less of it is computed on.
  if (!cell.has_workload()) {
    list.scale(Effort::traffic, "twice the payload", {"payload_bytes"}, 2);
  } else if (cell.workload_time == Duration{}) {
    list.scale(Effort::traffic, "four times the data for each compute call", {"workload_batch"},
               kBufferStep);
  }
}

void add_hardware(ChangeList& list, const Cell& cell) {
  constexpr Effort kEffort = Effort::hardware;
  list.scale(kEffort, "a link twice as fast", {"link_gbps"}, 2);
  if (const double lanes = list.value_of("pcie_lanes"); lanes < kWidestSlot) {
    list.add(kEffort, "more PCIe lanes", {{"pcie_lanes", std::min(2 * lanes, kWidestSlot)}});
  }
  list.scale(kEffort, "the next PCIe generation", {"pcie_gen"}, 1, list.value_of("pcie_gen") + 1);
  list.scale(kEffort, "larger PCIe packets", {"pcie.max_payload"}, 2);
  list.scale(kEffort, "twice the NIC's packet rate", {"nic.packet_time", "nic.duplex_time"}, 0.5);
  list.scale(kEffort, "memory that takes packets twice as fast", {"pcie.packet_time"}, 0.5);
  if (cell.transport == Transport::roce && cell.roce_op == RoceOp::read) {
    list.scale(kEffort, "more reads in flight", {"nic.outstanding_reads"}, 2);
  }
  list.scale(kEffort, "cores twice as fast", {"cpu.fast_speed", "cpu.slow_speed"}, 2);
}

/// What a lone message waits for.
void add_latency_changes(ChangeList& list, const Cell& cell) {
  if (cell.transport == Transport::roce && cell.roce_op != RoceOp::read) {
    const auto payload = static_cast<double>(cell.payload.count());
    if (list.value_of("roce.inline_size") < payload && payload <= kMostInlineBytes) {
      list.add(Effort::tuning, "inline data", {{"roce.inline_size", payload}});
    }
    list.add(Effort::tuning, "writes in place of sends", {{"roce_op", "write"}});
  }
  if (cell.topology == "switch" && cell.hosts == 2) {
    list.add(Effort::hardware, "a direct cable", {{"topology", "direct"}});
  }
  list.scale(Effort::hardware, "half of PCIe's latency",
             {"pcie.doorbell_latency", "pcie.read_latency", "pcie.write_latency"}, 0.5);
  list.scale(Effort::hardware, "half of the NICs' latency", {"nic.latency"}, 0.5);
}

void add_link_changes(ChangeList& list, const Setup& setup) {
  const Cell& cell = setup.cell;
  if (cell.hosts < cell.ranks) {
    list.scale(Effort::hardware, "NVLink twice as fast", {"node.nvlink"}, 2);
  }
  if (cell.hosts > 1) {
    list.add(Effort::tuning, "RDMA in place of sockets", {{"transport", "roce"}});
    add_jumbo_frames(list);
    list.add(Effort::scaling, setup.platform.pcie.rails == 2 ? "the second rail" : "all rails",
             {{"rails", static_cast<double>(setup.platform.pcie.rails)}});
    if (cell.is_llm_step()) {
      list.scale(Effort::hardware, "a link twice as fast", {"link_gbps"}, 2);
    } else {
      add_hardware(list, cell);
    }
  }
}

void add_collective_changes(ChangeList& list, const Setup& setup) {
  constexpr Effort kEffort = Effort::tuning;
  const Cell& cell = setup.cell;
  for (const std::string name : {"algorithm", "protocol"}) {
    for (const std::string_view choice : variable_named(name).domain.choices) {
      list.add(kEffort, fmt::format("the {} {}", choice, name), {{name, std::string(choice)}});
    }
  }
  list.multiply(kEffort, "channel", "channels");
  if (computes_first(cell)) {
    list.add(kEffort, "communicating while computing", {{"overlap", "true"}});
  }
  add_link_changes(list, setup);
}

void add_more_gpus(ChangeList& list, const Setup& setup) {
  const Cell& cell = setup.cell;
  const Count in_host = setup.platform.node.gpus;
  const bool is_spark = in_host == 1 && setup.platform.gpu.integrated;
  const auto grow = [&](Count ranks, std::string words) {
    std::vector<Assignment> assignments{{"ranks", static_cast<double>(ranks)}};
    if (cell.topology == "direct" && ranks > 2) {
      assignments.push_back({"topology", "switch"});
    }
    list.add(Effort::scaling, std::move(words), std::move(assignments));
  };
  if (is_spark && cell.ranks <= 2) {
    grow(2 * cell.ranks, cell.ranks == 1 ? "a second Spark" : "two more Sparks");
  } else {
    grow(2 * cell.ranks, is_spark ? "twice the Sparks" : "twice the GPUs");
  }
  if (is_spark && cell.ranks > 2) {
    grow(cell.ranks + 2, "two more Sparks");
  }
}

/// Each of a step's kernels needs the messages before it, so nothing can overlap.
void add_llm_changes(ChangeList& list, const Setup& setup) {
  const Cell& cell = setup.cell;
  // A timed step was timed on so many ranks, split in one way.
  if (cell.workload_time == Duration{}) {
    add_more_gpus(list, setup);
    if (cell.ranks > 1) {
      const std::string other = cell.llm_parallel == Parallelism::tensor ? "pipeline" : "tensor";
      list.add(Effort::tuning, other + " parallelism", {{"llm_parallel", other}});
    }
    if (cell.llm_precision != Precision::nvfp4) {
      const std::string smaller = cell.llm_precision == Precision::bf16 ? "fp8" : "nvfp4";
      list.add(Effort::traffic, "weights in " + smaller, {{"llm_precision", smaller}});
    }
    list.scale(Effort::hardware, "a GPU twice as fast", {"gpu.fp16_tflops", "gpu.memory"}, 2);
  }
  if (cell.topology == "switch" && cell.ranks == cell.hosts && cell.hosts > 2) {
    list.add(Effort::hardware, "a ring with no switch", {{"topology", "ring"}});
  }
  add_link_changes(list, setup);
}

void add_fabric_changes(ChangeList& list, const Cell& cell) {
  if (!cell.is_collective()) {
    list.add(Effort::tuning, "pausing in place of dropping", {{"pfc", "true"}});
    list.add(Effort::tuning, cell.ecn ? "no congestion control" : "congestion control",
             {{"ecn", cell.ecn ? "false" : "true"}});
    list.scale(Effort::hardware, "larger switch buffers", {"switch.buffer"}, kBufferStep);
  }
  if (cell.topology == "leaf-spine") {
    list.multiply(Effort::hardware, "spine", "spines");
  } else if (cell.topology == "ring") {
    list.add(Effort::hardware, "a switch", {{"topology", "switch"}});
  }
}

}  // namespace

std::vector<Change> changes_for(const Setup& setup) {
  ChangeList list(setup);
  if (setup.cell.is_ping_pong() && !setup.cell.is_collective() && !setup.cell.has_traffic_file()) {
    add_latency_changes(list, setup.cell);
    add_jumbo_frames(list);
    list.add(Effort::tuning, "own cores in one cluster", {{"placement", "split"}});
    add_hardware(list, setup.cell);
    return list.take();
  }
  if (setup.cell.has_fabric()) {
    add_fabric_changes(list, setup.cell);
  }
  if (setup.cell.is_llm_step()) {
    add_llm_changes(list, setup);
    return list.take();
  }
  if (setup.cell.is_collective()) {
    add_collective_changes(list, setup);
    return list.take();
  }
  if (setup.cell.has_traffic_file()) {
    add_hardware(list, setup.cell);  // Its flows have their own settings.
    return list.take();
  }
  if (setup.cell.has_bursts()) {
    list.add(Effort::tuning, "staggered bursts", {{"burst_phase", "staggered"}});
  }
  add_transport_tuning(list, setup);
  if (setup.cell.has_workload()) {
    add_workload_changes(list, setup);
  }
  add_scaling(list, setup);
  add_traffic(list, setup.cell);
  add_hardware(list, setup.cell);
  return list.take();
}

Change combined(const Change& first, const Change& second) {
  Change both{std::max(first.effort, second.effort), first.words + " with " + second.words,
              first.assignments};
  for (const Assignment& assignment : second.assignments) {
    std::erase_if(both.assignments, [&](auto& each) { return each.name == assignment.name; });
    both.assignments.push_back(assignment);
  }
  return both;
}

std::optional<Change> twice_over(Change change) {
  if (change.factor == 1) {
    return std::nullopt;
  }
  change.words += ", twice over";
  for (auto& [name, value] : change.assignments) {
    value = std::min(std::get<double>(value) * change.factor, variable_named(name).domain.max);
  }
  return change;
}

std::string settings_of(const Change& change) {
  std::vector<std::string> words;
  words.reserve(change.assignments.size());
  for (const auto& [name, value] : change.assignments) {
    words.push_back(name + "=" + to_text(value));
  }
  return fmt::to_string(fmt::join(words, " "));
}

}  // namespace wiretwin
