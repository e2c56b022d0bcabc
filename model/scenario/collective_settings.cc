// The defaults and checks of a collective's settings. Its algorithm and protocol follow a library's
// rules of thumb, which are no predictions.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/workload/collective.h"
#include "model/workload/nccl.h"

namespace wiretwin {
namespace {

/// The share of the links' rate that a tree is taken to reach, whose inner hosts send to three.
constexpr double kTreeEfficiency = 0.7;
/// NCCL sends no more than this to a peer with flags.
constexpr Bytes kLargestFlaggedSend = kibibytes(16);

std::string named(const Cell& cell, std::string_view setting) {
  return to_text(setting_named(setting).read(cell));
}

bool has_only_bulk(Algorithm algorithm) {
  return algorithm == Algorithm::pat || uses_nvswitch(algorithm);
}

/// A ring or a tree as the library sees it, in bytes on one NIC's link.
class CostEstimate {
 public:
  CostEstimate(Cell cell, Algorithm algorithm, const CollectiveProfile& profile)
      : fence_bytes_(profile.low_latency_limit.bits() / 8) {
    cell.algorithm = algorithm;
    const Count per_host = cell.ranks / cell.hosts;
    const Count passes = cell.collective == Collective::all_reduce ? 2 : 1;
    const Count steps = schedule_of(cell, 0).steps();
    const bool is_tree = algorithm == Algorithm::tree;
    const Count across = is_tree ? steps - passes * (per_host - 1) : passes * (cell.hosts - 1);
    // A host's NICs share the bytes, and a hop inside it is cheaper by as much.
    const auto sharers = static_cast<double>(per_host);
    hops_ = static_cast<double>(across) + static_cast<double>(steps - across) / sharers;
    const double factor = is_tree ? static_cast<double>(passes) / kTreeEfficiency
                                  : bus_factor(cell.collective, cell.ranks);
    bytes_ = factor * bucket_of(cell).bits() / 8 / sharers;
  }

  bool prefers_low_latency() const { return bytes_ <= hops_ * fence_bytes_; }
  /// `hop` is what the link could carry during one low-latency hop.
  double cost(double hop) const {
    return hops_ * hop + bytes_ + std::min(bytes_, hops_ * fence_bytes_);
  }

 private:
  double fence_bytes_;
  double hops_ = 0;
  double bytes_ = 0;
};

Algorithm usual_algorithm(const Cell& cell, const Platform& platform,
                          const CollectiveProfile& profile) {
  if (cell.collective == Collective::all_to_all) {
    return Algorithm::all_pairs;
  }
  if (profile.prefers_all_pairs && has_schedule(cell.collective, Algorithm::all_pairs)) {
    return cell.hosts == 1 || cell.hosts == cell.ranks ? Algorithm::all_pairs
                                                       : Algorithm::hierarchical;
  }
  if (cell.collective != Collective::all_reduce) {
    return Algorithm::ring;
  }
  const Duration wait =
      profile.step_cost + profile.proxy_latency + platform.pcie.read_latency + platform.nic.latency;
  const double hop = to_seconds(wait) * cell.link.in_gbps() * 1e9 / 8;
  return CostEstimate(cell, Algorithm::tree, profile).cost(hop) <
                 CostEstimate(cell, Algorithm::ring, profile).cost(hop)
             ? Algorithm::tree
             : Algorithm::ring;
}

bool prefers_low_latency(const Cell& cell, const CollectiveProfile& profile) {
  if (has_only_bulk(cell.algorithm)) {
    return false;
  }
  if (!is_exchange(cell.collective) &&
      (cell.algorithm == Algorithm::ring || cell.algorithm == Algorithm::tree)) {
    return CostEstimate(cell, cell.algorithm, profile).prefers_low_latency();
  }
  // NCCL's sends and receives between hosts have no low-latency buffers.
  const bool has_flags = profile.prefers_all_pairs || cell.hosts == 1;
  const Bytes limit = profile.nccl_tuner ? std::min(profile.low_latency_limit, kLargestFlaggedSend)
                                         : profile.low_latency_limit;
  return has_flags && bucket_of(cell) <= limit * schedule_of(cell, 0).blocks();
}

/// A ring always has its cables.
Algorithm cabled(Cell cell, Algorithm algorithm) {
  cell.algorithm = algorithm;
  return missing_cables(cell).empty() || !has_schedule(cell.collective, Algorithm::ring)
             ? algorithm
             : Algorithm::ring;
}

void check_algorithm(const Cell& cell, const Platform& platform, const CollectiveProfile& profile) {
  const std::string name = named(cell, "algorithm");
  if (!has_schedule(cell.collective, cell.algorithm)) {
    std::vector<std::string_view> others;
    const auto choices = setting_named("algorithm").domain.choices;
    for (std::size_t i = 0; i < choices.size(); ++i) {
      if (const auto other = static_cast<Algorithm>(i);
          has_schedule(cell.collective, other) && !uses_nvswitch(other)) {
        others.push_back(choices[i]);
      }
    }
    throw SettingError("algorithm",
                       fmt::format("{} has no {} schedule; use {}", named(cell, "collective"), name,
                                   fmt::join(others, " or ")));
  }
  if (has_only_bulk(cell.algorithm) && has_setting(cell, "protocol") &&
      cell.protocol != Protocol::bulk) {
    throw SettingError("protocol", fmt::format("{} has only bulk; leave this setting out", name));
  }
  if (!uses_nvswitch(cell.algorithm)) {
    return;
  }
  if (!platform.node.switch_reduces || !profile.on_gpu || cell.ranks == cell.hosts) {
    throw SettingError("algorithm",
                       fmt::format("{} needs kernels on several GPUs, and an NVSwitch that adds, "
                                   "as with platform=hgx-h100 software=nccl",
                                   name));
  }
  if ((cell.algorithm == Algorithm::nvls) != (cell.hosts == 1)) {
    throw SettingError("algorithm",
                       "nvls is for one host, and nvls-tree for an all-reduce on several");
  }
}

}  // namespace

void place_ranks(Cell& cell, const Platform& platform, const Software& software) {
  const Count gpus = platform.node.gpus;
  default_to(cell, "ranks", std::max<Count>(2, std::max<Count>(1, cell.hosts) * gpus));
  if (cell.ranks == 1 && !cell.is_llm_step()) {
    throw SettingError("ranks", "1 is too few for a collective; use 2 or more");
  }
  if (cell.ranks > gpus && cell.ranks % gpus != 0) {
    throw SettingError(
        "ranks", fmt::format("{} does not fill hosts of {} GPUs; use {} or {}", cell.ranks, gpus,
                             cell.ranks / gpus * gpus, ceil_div(cell.ranks, gpus) * gpus));
  }
  assign(cell, "hosts", ceil_div(cell.ranks, gpus));
  default_to(cell, "gpus_per_thread", Count{1});
  if (cell.gpus_per_thread > cell.ranks / cell.hosts) {
    throw SettingError("gpus_per_thread",
                       fmt::format("{} is more than a host's ranks; use at most {}",
                                   cell.gpus_per_thread, cell.ranks / cell.hosts));
  }
  if (std::ranges::count(software.transports, Transport::roce) > 0) {
    default_to(cell, "transport", Transport::roce);
  }
}

void add_collective_defaults(Cell& cell, const Platform& platform, const Software& software) {
  const CollectiveProfile& profile = software.collective;
  if (cell.transport != Transport::roce && cell.transport != Transport::tcp) {
    throw SettingError("transport",
                       fmt::format("a collective needs roce or tcp, since {} may lose data",
                                   name_of(cell.transport)));
  }
  if (computes_first(cell)) {
    default_to(cell, "workload_buffers", software.workload.buffers);
  }
  if (cell.ranks == 1) {
    return;
  }
  if (has_setting(cell, "algorithm")) {
    check_algorithm(cell, platform, profile);
  }
  if (profile.nccl_tuner && !profile.prefers_all_pairs && !is_exchange(cell.collective)) {
    tune_as_nccl(cell, platform, profile);
  }
  default_to(cell, "algorithm", cabled(cell, usual_algorithm(cell, platform, profile)));
  default_to(cell, "protocol",
             prefers_low_latency(cell, profile) ? Protocol::low_latency : Protocol::bulk);
  if (is_run_by_nccl(cell, profile)) {
    default_to(cell, "channels", nccl_channels(cell, platform, profile));
  }
  default_to(cell, "channels",
             std::clamp<Count>(bucket_of(cell) / profile.channel_size, 1,
                               std::max(profile.channels, cell.rails)));
}

}  // namespace wiretwin
