// The defaults and checks of a collective's settings. Its algorithm and protocol follow a library's
// rules of thumb, which are no predictions: NCCL's own choice is not always its fastest.
#include <fmt/format.h>

#include <algorithm>

#include "model/workload/collective.h"

namespace wiretwin {
namespace {

/// The share of the links' rate at which NCCL estimates a tree, whose inner hosts send to three.
constexpr double kTreeEfficiency = 0.7;

std::string named(const Cell& cell, std::string_view setting) {
  return to_text(setting_named(setting).read(cell));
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
  if (profile.prefers_all_pairs) {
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
  if (cell.algorithm == Algorithm::ring || cell.algorithm == Algorithm::tree) {
    return CostEstimate(cell, cell.algorithm, profile).prefers_low_latency();
  }
  // NCCL's sends and receives between hosts have no low-latency buffers.
  const bool has_flags = profile.prefers_all_pairs || cell.hosts == 1;
  return has_flags && bucket_of(cell) <= profile.low_latency_limit * schedule_of(cell, 0).blocks();
}

}  // namespace

void place_ranks(Cell& cell, const Platform& platform, const Software& software) {
  const Count gpus = platform.node.gpus;
  default_to(cell, "ranks", std::max<Count>(2, std::max<Count>(1, cell.hosts) * gpus));
  if (cell.ranks > gpus && cell.ranks % gpus != 0) {
    throw SettingError(
        "ranks", fmt::format("{} does not fill hosts of {} GPUs; use {} or {}", cell.ranks, gpus,
                             cell.ranks / gpus * gpus, ceil_div(cell.ranks, gpus) * gpus));
  }
  assign(cell, "hosts", ceil_div(cell.ranks, gpus));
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
  default_to(cell, "algorithm", usual_algorithm(cell, platform, profile));
  if (!has_schedule(cell.collective, cell.algorithm)) {
    throw SettingError(
        "algorithm",
        fmt::format("{} has no {} schedule; use {}all-pairs", named(cell, "collective"),
                    named(cell, "algorithm"),
                    cell.collective == Collective::all_to_all ? "" : "ring, hierarchical or "));
  }
  default_to(cell, "protocol",
             prefers_low_latency(cell, profile) ? Protocol::low_latency : Protocol::bulk);
  default_to(cell, "channels",
             std::clamp<Count>(bucket_of(cell) / profile.channel_size, 1,
                               std::max(profile.channels, cell.rails)));
}

}  // namespace wiretwin
