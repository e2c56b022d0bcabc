#include "model/rows/row.h"

#include "model/network/wire.h"
#include "model/workload/collective.h"

namespace wiretwin {
namespace {

constexpr auto kStatuses = std::to_array<std::string_view>(
    {"predicted", "measured", "carried-forward", "pending", "deferred", "failed", "timeout"});

constexpr auto kComputePaths =
    std::to_array<std::string_view>({"in-place", "gpudirect", "copy", "cpu"});

/// As `versions` names loopback, veth, DPDK's virtual ports and Soft-RoCE.
constexpr auto kVirtualDevices =
    std::to_array<std::string_view>({" on lo;", " on veth", "net_memif", "net_af_packet", " rxe"});

constexpr Domain kGbps = Domain::real(0, 1e9, Unit::gbps);
constexpr Domain kTally = Domain::real(0, 1e18);
constexpr Domain kMicroseconds = Domain::real(0, 1e12, Unit::microseconds);
constexpr Domain kShare = Domain::real(0, 100, Unit::percent);
constexpr Domain kCpuUse = Domain::real(0, 1e7, Unit::percent);

constexpr std::array kOutcome{
    field<&Outcome::source>("source", Domain::text(), "`sim`, `hw`, or the tool that gave it"),
    field<&Outcome::rep>("rep", Domain::whole(0, 1e9), "Which repeat of the cell, from 1"),
    field<&Outcome::status>("status", Domain::one_of(kStatuses), "What kind of figure this is"),
    field<&Outcome::gbps>("gbps", kGbps,
                          "Decimal Gb/s delivered to the receiving application, summed over pairs; "
                          "with `both`, one direction's. Payload only, except that `dpdk` counts "
                          "its 64 header bytes too"),
    field<&Outcome::gbps_std>("gbps_std", kGbps, "The standard deviation of measured repeats"),
    field<&Outcome::gbps_low>("gbps_low", kGbps, "The lower end of a 90% interval"),
    field<&Outcome::gbps_high>("gbps_high", kGbps, "Its upper end"),
    field<&Outcome::tx_gbps>("tx_gbps", kGbps,
                             "The rate sent, less what was still on its way at the end"),
    field<&Outcome::packets>("packets", kTally, "Packets or messages delivered over the duration"),
    field<&Outcome::pps>("pps", kTally, "Those per second"),
    field<&Outcome::loss_pct>("loss_pct", kShare, "The share of sent packets that was dropped"),
    field<&Outcome::latency_p50_us>(
        "latency_p50_us", kMicroseconds,
        "The median time from the sending application to the receiving one, queues included. With "
        "`ping-pong` half a round trip, or a RoCE read's whole one"),
    field<&Outcome::latency_p99_us>("latency_p99_us", kMicroseconds, "Its 99th percentile"),
    field<&Outcome::latency_p999_us>("latency_p999_us", kMicroseconds, "Its 99.9th percentile"),
    field<&Outcome::time_us>(
        "time_us", kMicroseconds,
        "One collective's time; with a workload or an LLM, the whole step's. For a "
        "traffic file, how long a flow took to finish, or when the last did"),
    field<&Outcome::time_us_low>("time_us_low", kMicroseconds, "The lower end of a 90% interval"),
    field<&Outcome::time_us_high>("time_us_high", kMicroseconds, "Its upper end"),
    field<&Outcome::algbw_gbps>(
        "algbw_gbps", kGbps,
        "Its size over that time. nccl-tests prints an eighth of this, in GB/s"),
    field<&Outcome::busbw_gbps>("busbw_gbps", kGbps,
                                "Its bus bandwidth as nccl-tests defines it, likewise in Gb/s"),
    field<&Outcome::bottleneck>("bottleneck", Domain::text(), "The limiting stage"),
    field<&Outcome::drops_nic>("drops_nic", kTally, "Packets lost at the NIC's full buffer"),
    field<&Outcome::drops_ring>("drops_ring", kTally,
                                "Packets lost for want of a receive descriptor or its buffer"),
    field<&Outcome::drops_socket>("drops_socket", kTally,
                                  "Datagrams lost at the full socket buffer"),
    field<&Outcome::drops_switch>("drops_switch", kTally, "Packets lost at a switch's full buffer"),
    field<&Outcome::pause_frames>("pause_frames", kTally, "PFC pauses that switches sent"),
    field<&Outcome::paused_pct>("paused_pct", kShare,
                                "The share of the time that the senders were paused, on average"),
    field<&Outcome::ecn_marks>("ecn_marks", kTally, "Packets that a switch marked as congested"),
    field<&Outcome::flow_gbps_min>("flow_gbps_min", kGbps, "The slowest flow's `gbps`"),
    field<&Outcome::flow_gbps_max>("flow_gbps_max", kGbps, "The fastest flow's"),
    field<&Outcome::fairness>("fairness", Domain::real(0, 1),
                              "Jain's index of the flows' rates; 1 is equal shares"),
    field<&Outcome::src_host>("src_host", Domain::text(), "In one flow's row, the host that sent"),
    field<&Outcome::dst_host>("dst_host", Domain::text(), "And the host that received"),
    field<&Outcome::round>("round", Domain::whole(0, 1e9),
                           "Measured: the round of a fleet test, from 1"),
    field<&Outcome::rnr_retries>("rnr_retries", kTally, "RoCE receiver-not-ready stalls"),
    field<&Outcome::cpu_tx_pct>(
        "cpu_tx_pct", kCpuUse, "CPU time of the sending threads, spinning included; 100 is a core"),
    field<&Outcome::cpu_rx_pct>("cpu_rx_pct", kCpuUse, "The same for the receiving threads"),
    field<&Outcome::gpu_pct>("gpu_pct", kShare, "The share of the time that the GPU ran kernels"),
    field<&Outcome::compute_us>("compute_us", kMicroseconds,
                                "The mean time of a compute call, reordering included"),
    field<&Outcome::compute_hidden_pct>("compute_hidden_pct", kShare,
                                        "The share of the compute time that cost no throughput, "
                                        "against the cell without its workload"),
    field<&Outcome::compute_path>("compute_path", Domain::one_of(kComputePaths),
                                  "How received data reached the workload"),
    field<&Outcome::retries>("retries", kTally, "TCP segments or RoCE packets sent again"),
    field<&Outcome::total_sent>(
        "total_sent", kTally,
        "Measured: packets or messages sent, warm-up and both directions included"),
    field<&Outcome::total_received>("total_received", kTally,
                                    "Measured: how many of those arrived"),
    field<&Outcome::drops_sender>("drops_sender", kTally,
                                  "Measured: packets that the sender's kernel or driver dropped"),
    field<&Outcome::drops_elsewhere>("drops_elsewhere", kTally,
                                     "Measured: lost packets that no counter accounts for"),
    field<&Outcome::stray_packets>(
        "stray_packets", kTally,
        "Measured: packets from some other sender, which count nowhere else"),
    field<&Outcome::corrupt_packets>(
        "corrupt_packets", kTally, "Measured with `--check-payload`: packets whose data was wrong"),
    field<&Outcome::wrong_values>(
        "wrong_values", kTally,
        "Measured: values of a collective's result that were wrong, over all ranks"),
    field<&Outcome::phy_packets>("phy_packets", kTally,
                                 "Measured: packets that the receiving port took off the cable"),
    field<&Outcome::date>("date", Domain::text(), "Measured: when the run began, in UTC"),
    field<&Outcome::host>("host", Domain::text(), "Measured: the machine's name"),
    field<&Outcome::versions>("versions", Domain::text(),
                              "Measured: of wiretwin, the kernel and the backend's library"),
    field<&Outcome::cell_id>(
        "cell_id", Domain::text(),
        "Measured: a hash of what was asked for, by which `--resume` knows the row"),
    field<&Outcome::note>("note", Domain::text(),
                          "Free text; in a prediction, the estimates that it rests on"),
    field<&Outcome::method>(
        "method", Domain::text(),
        "Predicted: `exact`, or the short cuts taken, of `trains`, `long-trains`, "
        "`ideal-switches`, `extrapolated` and `unsettled`"),
    field<&Outcome::simulated_s>("simulated_s", Domain::real(0, 1e9),
                                 "Predicted: how many seconds were really simulated"),
    field<&Outcome::result_latency_p50_us>("result_latency_p50_us", kMicroseconds,
                                           "The median time from the sending of a buffer's last "
                                           "message to the end of its compute call"),
    field<&Outcome::result_latency_p99_us>("result_latency_p99_us", kMicroseconds,
                                           "Its 99th percentile"),
    field<&Outcome::peak_ring>(
        "peak_ring", kTally,
        "Predicted: the most descriptors, or RoCE receives, of one receive ring in use"),
    field<&Outcome::peak_switch_bytes>("peak_switch_bytes", kTally,
                                       "Predicted: the most that one switch's buffer held"),
    field<&Outcome::flow_kind>(
        "flow_kind", Domain::text(),
        "In the row of a traffic file's flow: its transport, or its collective"),
    field<&Outcome::flow_bytes>("flow_bytes", kTally, "Its size, if it has one"),
    field<&Outcome::flow_start_s>("flow_start_s", Domain::real(0, 1e9), "When it began"),
    field<&Outcome::slowdown_p50>("slowdown_p50", kTally,
                                  "A flow's `time_us` over its time alone on the idle network; the "
                                  "median over a traffic file's flows"),
    field<&Outcome::slowdown_p99>("slowdown_p99", kTally, "Its 99th percentile"),
    field<&Outcome::latency_p50_us_low>("latency_p50_us_low", kMicroseconds,
                                        "The lower end of a 90% interval for `latency_p50_us`"),
    field<&Outcome::latency_p50_us_high>("latency_p50_us_high", kMicroseconds, "Its upper end"),
    field<&Outcome::tokens_per_s>("tokens_per_s", kTally,
                                  "For an LLM's step: `llm_tokens` over `time_us`"),
    field<&Outcome::network_pct>("network_pct", kShare,
                                 "The share of that time spent waiting for communication"),
};

constexpr std::array kJudgement{
    field<&Judgement::predicted_gbps>("predicted_gbps", kGbps, "The model's `gbps`"),
    field<&Judgement::predicted_gbps_low>("predicted_gbps_low", kGbps, "The model's `gbps_low`"),
    field<&Judgement::predicted_gbps_high>("predicted_gbps_high", kGbps, "The model's `gbps_high`"),
    field<&Judgement::predicted_time_us>("predicted_time_us", kMicroseconds,
                                         "The model's `time_us`"),
    field<&Judgement::predicted_time_us_low>("predicted_time_us_low", kMicroseconds,
                                             "The model's `time_us_low`"),
    field<&Judgement::predicted_time_us_high>("predicted_time_us_high", kMicroseconds,
                                              "The model's `time_us_high`"),
    field<&Judgement::predicted_loss_pct>("predicted_loss_pct", kShare, "The model's `loss_pct`"),
    field<&Judgement::predicted_bottleneck>("predicted_bottleneck", Domain::text(),
                                            "The model's `bottleneck`"),
    field<&Judgement::predicted_note>("predicted_note", Domain::text(), "The model's `note`"),
    field<&Judgement::error_pct>("error_pct", Domain::real(-100, 1e300, Unit::percent),
                                 "100 × (predicted − measured) / measured"),
    field<&Judgement::baseline_gbps>(
        "baseline_gbps", kGbps,
        "Against another measured file: that file's mean `gbps`, or a collective's `algbw_gbps`"),
    field<&Judgement::change_pct>("change_pct", Domain::real(-100, 1e300, Unit::percent),
                                  "100 × (measured − baseline) / baseline"),
    field<&Judgement::outlier>("outlier", Domain::flag(),
                               "Whether the row lies far from the other repeats of its cell"),
    field<&Judgement::verdict>("verdict", Domain::one_of(kVerdictNames),
                               "How the measurement stands against the model"),
    field<&Judgement::reason>("reason", Domain::text(),
                              "Why it has that verdict, where the figures alone do not tell"),
    field<&Judgement::predicted_latency_p50_us>(
        "predicted_latency_p50_us", kMicroseconds,
        "The model's `latency_p50_us`, for a row that has one. A row with no rate is judged by it"),
    field<&Judgement::predicted_latency_p50_us_low>("predicted_latency_p50_us_low", kMicroseconds,
                                                    "The model's `latency_p50_us_low`"),
    field<&Judgement::predicted_latency_p50_us_high>("predicted_latency_p50_us_high", kMicroseconds,
                                                     "The model's `latency_p50_us_high`"),
};

constexpr std::array kDiagnosis{
    field<&Diagnosis::cause>(
        "cause", Domain::text(),
        "The likeliest explanation, which names any setting to blame; empty for a healthy cell"),
    field<&Diagnosis::evidence>("evidence", Domain::text(), "Why it is thought so"),
    field<&Diagnosis::confirm>("confirm", Domain::text(), "The command that would confirm it"),
    field<&Diagnosis::fix>("fix", Domain::text(), "What to do about it"),
    field<&Diagnosis::other_causes>(
        "other_causes", Domain::text(),
        "Others that fit too, likeliest first, and what would tell them apart"),
};

Figure percentile_us(const Histogram& latencies, double share) {
  const auto latency = latencies.percentile(share);
  return latency ? Figure(rounded_figure(to_microseconds(*latency))) : std::nullopt;
}

}  // namespace

double load_of(const Row& row, Stage stage) {
  const auto found = std::ranges::find(row.stages, stage, &StageUse::stage);
  return found == row.stages.end() ? 0 : found->load;
}

DropPlace drop_place_of(const Outcome& outcome) {
  // In the order of DropPlace. An unknown count is less than any other.
  const std::array drops{
      Figure(0),          outcome.drops_sender, outcome.drops_switch,   outcome.drops_nic,
      outcome.drops_ring, outcome.drops_socket, outcome.drops_elsewhere};
  return static_cast<DropPlace>(std::ranges::max_element(drops) - drops.begin());
}

void set_latencies(Outcome& outcome, const Histogram& latencies) {
  outcome.latency_p50_us = percentile_us(latencies, 0.5);
  outcome.latency_p99_us = percentile_us(latencies, 0.99);
  outcome.latency_p999_us = percentile_us(latencies, 0.999);
}

void set_result_latencies(Outcome& outcome, const Histogram& latencies) {
  outcome.result_latency_p50_us = percentile_us(latencies, 0.5);
  outcome.result_latency_p99_us = percentile_us(latencies, 0.99);
}

Figure rate_of(const Cell& cell, const Outcome& outcome) {
  if (!cell.is_collective()) {
    return outcome.gbps;
  }
  if (outcome.time_us && *outcome.time_us > 0) {
    return cell.payload.bits() / *outcome.time_us / 1e3;
  }
  if (cell.is_llm_step()) {
    const double steps_a_second =
        outcome.tokens_per_s.value_or(0) / static_cast<double>(cell.llm_tokens);
    return steps_a_second > 0 ? Figure(cell.payload.bits() * steps_a_second / 1e9) : std::nullopt;
  }
  if (outcome.busbw_gbps && !outcome.algbw_gbps) {
    return *outcome.busbw_gbps / bus_factor(cell.collective, cell.ranks);
  }
  return outcome.algbw_gbps;
}

Basis basis_of(const Row& row) {
  return !row.cell.is_collective() && !row.outcome.gbps && row.outcome.latency_p50_us > 0
             ? Basis::latency
             : Basis::rate;
}

Figure speed_of(const Row& row, Basis basis) {
  if (basis == Basis::rate) {
    return rate_of(row);
  }
  const double latency_us = row.outcome.latency_p50_us.value_or(0);
  return latency_us > 0 ? Figure(1 / latency_us) : std::nullopt;
}

bool crossed_no_nic(const Row& row) {
  const std::string versions = row.outcome.versions + ";";
  return row.cell.mtu == kLoopbackMtu || find_note(row, Note::Kind::no_nic) != nullptr ||
         std::ranges::any_of(kVirtualDevices, [&](std::string_view mark) {
           return versions.find(mark) != std::string::npos;
         });
}

std::span<const Field<Outcome>> outcome_columns() { return kOutcome; }
std::span<const Field<Judgement>> judgement_columns() { return kJudgement; }
std::span<const Field<Diagnosis>> diagnosis_columns() { return kDiagnosis; }

}  // namespace wiretwin
