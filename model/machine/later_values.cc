#include "model/machine/later_values.h"

#include <array>

namespace wiretwin {
namespace {

struct ReleasedSection {
  std::string_view name;
  std::string_view values;  ///< Separated by spaces.
};

/// All that a file with `base: none` can be asked for. Never add to it: users' files lack the rest.
constexpr auto kVersion1 = std::to_array<ReleasedSection>({
    {"cpu",
     "cluster_crossing clusters copy_contention fast_cores fast_speed sleep_jitter "
     "sleep_overshoot slow_cores slow_speed wake_latency"},
    {"dcqcn",
     "additive_step alpha_timer gain hyper_step increase_bytes increase_timer least_rate "
     "notify_interval recovery_steps"},
    {"error", "collectives link polled sockets stalls"},
    {"gpu",
     "copy dma_slowdown fp16_tflops fp32_tflops gpudirect integrated launch_cost memory "
     "sms sync_latency"},
    {"nic",
     "ack_timeout buffer burst_packets duplex_time interrupt_cores latency layer link "
     "outstanding_reads packet_time pause_frames"},
    {"node", "gpus nvlink nvlink_latency"},
    {"pcie",
     "cold_page_stall gen lanes max_payload max_read_request rails read_latency "
     "write_latency"},
    {"switch",
     "buffer cable_delay ecn_max ecn_min ecn_probability latency pause_share queue_share"},
    {"defaults", "payload transport"},
    {"dpdk",
     "batch build_cost burst_cost consume_cost fetch_cost free_batches pollers "
     "pool_buffers ring_bursts rx_depth send_burst send_cost shared_lines starved_sleep "
     "tx_depth"},
    {"roce",
     "cold_buffers doorbell_cost idle_sleep max_batch post_cost queue_memory reap_batch "
     "reap_cost rnr_timer rx_depth shared_lines thread_per_direction thread_per_pair "
     "tx_depth worker_cost workers"},
    {"tcp",
     "buffer max_batch read_call_cost read_copy read_size reader send_call_cost send_copy "
     "send_segment_cost shared_lines softirq_packet_cost softirq_segment_cost worker_cost"},
    {"udp",
     "batch_size buffer buffer_overhead max_batch offload read_call_cost read_copy "
     "read_datagram_cost read_datagrams reader rx_depth send_buffer send_call_cost "
     "send_copy send_segment_cost shared_lines softirq_packet_cost softirq_segment_cost "
     "worker_cost"},
    {"workload",
     "buffer_size buffers cpu_fft_gflops cpu_gemm_gflops cpu_reorder dpdk_batch drains "
     "roce_batch roce_buffers stage_copy stage_cost"},
    {"collective",
     "channel_size channels copy_rate fence_cost launch_cost low_latency_limit "
     "low_latency_rate low_latency_slice on_gpu prefers_all_pairs proxy_cost proxy_latency"
     " reduce_rate slice step_cost window"},
});

bool has_section(const StatedValues& values, const std::string& section) {
  const auto next = values.lower_bound(section + ".");
  return next != values.end() && next->first.starts_with(section + ".");
}

bool had_value(const ReleasedSection& section, const std::string& value) {
  return (" " + std::string(section.values) + " ").find(" " + value + " ") != std::string::npos;
}

}  // namespace

void inherit_later_values(StatedValues& values, const StatedValues& usual) {
  for (const auto& [name, value] : usual) {
    const std::size_t dot = name.find('.');
    const std::string section = name.substr(0, dot);
    const ReleasedSection* const released = find_named(kVersion1, section);
    if (released == nullptr ||
        (has_section(values, section) && !had_value(*released, name.substr(dot + 1)))) {
      values.emplace(name, value);
    }
  }
}

void keep_small_write_latency(StatedValues& values) {
  const auto own = values.find("pcie.read_latency");
  if (own != values.end() && values.contains("nic.latency") &&
      values.contains("pcie.write_latency")) {
    values.emplace("pcie.doorbell_latency", own->second);
  }
}

void keep_one_packet_rate(StatedValues& values) {
  if (const auto own = values.find("nic.packet_time"); own != values.end()) {
    values.emplace("pcie.packet_time", own->second);
  }
}

}  // namespace wiretwin
