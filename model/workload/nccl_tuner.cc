// The figures are those of NCCL's graph/tuning.cc and graph/search.cc. Times are in microseconds,
// and speeds in GB/s.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "model/workload/nccl.h"

namespace wiretwin {
namespace {

constexpr auto kSearchSpeeds =
    std::to_array<double>({60, 48, 40, 30, 24, 20, 15, 12, 6, 3, 1.2, 0.12});
/// A NIC's PCIe link at 8 GT/s, a lane.
constexpr double kGen3Lane = 12.0 / 16;
constexpr Count kMostRings = 32;
/// Each faster ring is split in two.
constexpr double kFastRing = 25;

/// In the order of `Protocol`.
using ByProtocol = std::array<double, 3>;
/// For one host, for two and for more.
using ByHosts = std::array<double, 3>;

struct HopTimes {
  ByProtocol base;
  ByProtocol nvlink;
  ByProtocol network;
};
constexpr HopTimes kRingHops{{8.4, 6.6, 14}, {3.4, 0.6, 1.9}, {14, 2.7, 4}};
constexpr HopTimes kTreeHops{{8.4, 6.8, 14}, {4, 0.6, 1.25}, {14, 5, 8.5}};

/// All but the last are for each ring.
struct GenerationCaps {
  double ring_ll128;
  ByHosts tree;
  ByHosts tree_ll128;
  ByHosts nvls_tree;
  double nvls_efficiency;
  double low_latency_in_host;
};
constexpr auto kGenerationCaps = std::to_array<GenerationCaps>({
    {20, {24, 23.6, 17.8}, {20, 20, 20}, {0, 57.7, 45.5}, 0.85, 87.7},
    {36.7, {38.7, 41.4, 36}, {36.7, 36.7, 29}, {0, 57.7, 45.5}, 0.85, 141},
    {40, {70, 42.8, 24}, {55.6, 31.67, 20}, {0, 96, 80}, 0.74, 282},
});

/// A tree's share of its bandwidth in tenths, for 64 B and each doubling. `:` is ten.
constexpr auto kTreeTenths = std::to_array<std::string_view>(
    {"99999998766555567877899", "::::987777654456789::::", ":::::9888766666689999::"});

double search_speed_below(double speed) {
  const auto* const found =
      std::ranges::find_if(kSearchSpeeds, [&](double listed) { return listed <= speed; });
  return found == kSearchSpeeds.end() ? kSearchSpeeds.back() : *found;
}

double in_gigabytes(Rate rate) { return rate.in_gbps() / 8; }

struct TunerEstimate {
  double latency = 0;
  double bandwidth = 0;  ///< Of the collective's size.
};

class NcclTuner {
 public:
  NcclTuner(const Cell& cell, const Platform& platform, const CollectiveProfile& profile)
      : cell_(cell),
        platform_(platform),
        profile_(profile),
        rings_(nccl_rings(cell, platform, profile)),
        caps_(kGenerationCaps.at(static_cast<std::size_t>(platform.gpu.generation))),
        size_(bucket_of(cell).bits() / 8),
        ranks_(static_cast<double>(cell.ranks)),
        hosts_(static_cast<double>(cell.hosts)),
        per_host_(ranks_ / hosts_),
        levels_(std::floor(std::log2(hosts_))) {}

  /// Whether NCCL would think of it unasked.
  bool offers(Algorithm algorithm) const {
    Cell tried = cell_;
    tried.algorithm = algorithm;
    const bool is_all_reduce = cell_.collective == Collective::all_reduce;
    const bool has_nvls = platform_.node.switch_reduces && is_all_reduce && per_host_ > 2;
    const bool suits = algorithm == Algorithm::ring ||
                       (algorithm == Algorithm::tree && is_all_reduce) ||
                       (algorithm == Algorithm::pat && per_host_ == 1) ||
                       (algorithm == Algorithm::nvls && has_nvls && cell_.hosts == 1) ||
                       (algorithm == Algorithm::nvls_tree && has_nvls && cell_.hosts > 1);
    return suits && has_schedule(cell_.collective, algorithm) && missing_cables(tried).empty();
  }

  bool offers(Protocol protocol) const {
    const bool is_near_nic =
        cell_.hosts == 1 || platform_.gpu.gpudirect || platform_.gpu.integrated;
    return protocol == Protocol::bulk || (size_ / ranks_ <= profile_.low_latency_limit.bits() / 8 &&
                                          (protocol == Protocol::low_latency || is_near_nic));
  }

  /// Empty if that algorithm lacks that protocol.
  std::optional<double> time_of(Algorithm algorithm, Protocol protocol) const {
    TunerEstimate estimate;
    if (algorithm == Algorithm::ring || algorithm == Algorithm::tree) {
      estimate = algorithm == Algorithm::ring ? ring(protocol) : tree(protocol);
    } else if (protocol != Protocol::bulk) {
      return std::nullopt;
    } else if (algorithm == Algorithm::pat) {
      estimate = {8 + 4 * levels_ + 2.8 * ranks_, of_size(0.75 * rings_.bandwidth())};
    } else {
      estimate = nvls();
    }
    return estimate.latency + size_ / (1e3 * estimate.bandwidth);
  }

 private:
  static double of(const ByProtocol& table, Protocol protocol) {
    return table.at(static_cast<std::size_t>(protocol));
  }
  double of(const ByHosts& table) const {
    return table.at(static_cast<std::size_t>(std::min<Count>(cell_.hosts, 3) - 1));
  }
  double rings() const { return static_cast<double>(rings_.count); }
  double of_size(double bus_bandwidth) const {
    return bus_bandwidth / bus_factor(cell_.collective, cell_.ranks);
  }

  double low_latency_cap() const {
    const bool is_amd = platform_.cpu.maker == CpuMaker::amd;
    return of(ByHosts{caps_.low_latency_in_host, is_amd ? 22.5 : 39, is_amd ? 19 : 20.4});
  }

  double ring_latency(Protocol protocol) const {
    const bool is_simple = protocol == Protocol::bulk;
    const double network = of((per_host_ == 1 ? kTreeHops : kRingHops).network, protocol);
    double local = of(kRingHops.nvlink, protocol);
    if (cell_.hosts > 1) {
      local =
          std::max(local, (platform_.cpu.maker == CpuMaker::amd ? 2.0 : 1.0) * (is_simple ? 3 : 1));
    }
    const double base = of(kRingHops.base, protocol);
    if (is_rooted(cell_.collective) && (cell_.hosts == 1 || per_host_ == 1)) {
      return base + (cell_.hosts == 1 ? local : network);
    }
    const bool is_all_reduce = cell_.collective == Collective::all_reduce;
    const double latency =
        base + (is_all_reduce ? 2 : 1) * ((ranks_ - hosts_) * local + (hosts_ - 1) * network);
    const bool has_plateau = is_simple && is_all_reduce && cell_.hosts > 1 &&
                             size_ >= 64 * ranks_ * static_cast<double>(rings_.channels);
    return has_plateau ? 1.4 * latency : latency;
  }

  TunerEstimate ring(Protocol protocol) const {
    const double all = rings_.bandwidth();
    const ByProtocol bandwidths{all, std::min(all / 2, low_latency_cap()),
                                std::min(0.92 * all, caps_.ring_ll128 * rings())};
    return {ring_latency(protocol), of_size(of(bandwidths, protocol))};
  }

  TunerEstimate tree(Protocol protocol) const {
    const double speed = cell_.hosts <= 2 ? rings_.speed_in_host : rings_.speed;
    const double all = rings() * std::min(0.92 * speed, of(caps_.tree));
    const ByProtocol bandwidths{
        all, std::min(all / 3.8, low_latency_cap()),
        std::min(all * (cell_.hosts == 1 ? 7.0 / 9 : 15.0 / 16), of(caps_.tree_ll128) * rings())};
    const std::string_view tenths = kTreeTenths.at(static_cast<std::size_t>(protocol));
    const double doublings = std::floor(std::log2(size_ / 64));
    const double share = doublings >= 0 && doublings < static_cast<double>(tenths.size())
                             ? (tenths[static_cast<std::size_t>(doublings)] - '0') / 10.0
                             : 1;
    return {of(kTreeHops.base, protocol) + 2 * ((per_host_ - 1) * of(kTreeHops.nvlink, protocol) +
                                                levels_ * of(kTreeHops.network, protocol)),
            of(bandwidths, protocol) / 2 * share * (per_host_ == 1 ? 0.85 : 1)};
  }

  TunerEstimate nvls() const {
    // Each GPU's links carry a share for every rank, and its own sum.
    const double speed =
        search_speed_below(1.05 * in_gigabytes(platform_.node.nvlink) / (per_host_ + 1));
    double each = 2 * caps_.nvls_efficiency * speed * (per_host_ - 1) / per_host_;
    if (cell_.hosts > 1) {
      const double nic = rings_.bandwidth() / per_host_;
      each = std::min({each, nic * (cell_.hosts == 2 ? 2 : 1), of(caps_.nvls_tree)});
    }
    return {25 + 41.8 * levels_, of_size(each * per_host_)};
  }

  const Cell& cell_;
  const Platform& platform_;
  const CollectiveProfile& profile_;
  NcclRings rings_;
  const GenerationCaps& caps_;
  double size_;
  double ranks_;
  double hosts_;
  double per_host_;
  double levels_;
};

}  // namespace

NcclRings nccl_rings(const Cell& cell, const Platform& platform, const CollectiveProfile& profile) {
  const bool is_ampere = platform.gpu.generation == GpuGeneration::ampere;
  const double nvlink = in_gigabytes(platform.node.nvlink);
  const Count per_host = cell.ranks / cell.hosts;
  NcclRings rings;
  if (cell.hosts == 1) {
    rings.speed = search_speed_below(std::min(nvlink, is_ampere ? 40.0 : 60.0));
    // NCCL counts links, whose sum lies near the rate that they carry.
    rings.count = static_cast<Count>(nvlink / rings.speed + 0.25);
  } else {
    const double slot = kGen3Lane * static_cast<double>(cell.pcie_lanes) *
                        std::exp2(static_cast<double>(cell.pcie_gen - 3));
    const double nic = std::min(in_gigabytes(cell.link), slot);
    rings.speed = search_speed_below(std::min(nic, in_gigabytes(platform.gpu.reported_link)));
    rings.count = static_cast<Count>(nic / rings.speed) * cell.rails * per_host;
  }
  if (rings.speed >= kFastRing && (is_ampere || rings.speed >= 2 * kFastRing || rings.count <= 4)) {
    rings = {2 * rings.count, rings.speed / 2};
  }
  rings.count = std::clamp<Count>(rings.count, 1, kMostRings);
  const double in_host =
      per_host > 1 ? search_speed_below(nvlink / static_cast<double>(rings.count)) : 0;
  rings.speed_in_host = std::clamp(in_host, rings.speed, 2 * rings.speed);
  rings.channels = std::min(2 * rings.count, std::max(profile.channels, cell.rails));
  return rings;
}

void tune_as_nccl(Cell& cell, const Platform& platform, const CollectiveProfile& profile) {
  const NcclTuner tuner(cell, platform, profile);
  const bool has_algorithm = has_setting(cell, "algorithm");
  const bool has_protocol = has_setting(cell, "protocol");
  std::optional<std::pair<Algorithm, Protocol>> best;
  double least = std::numeric_limits<double>::infinity();
  for (const Algorithm algorithm :
       {Algorithm::tree, Algorithm::ring, Algorithm::nvls, Algorithm::nvls_tree, Algorithm::pat}) {
    for (const Protocol protocol : {Protocol::low_latency, Protocol::ll128, Protocol::bulk}) {
      const bool suits = (has_algorithm ? algorithm == cell.algorithm : tuner.offers(algorithm)) &&
                         (has_protocol ? protocol == cell.protocol : tuner.offers(protocol));
      if (const double time = suits ? tuner.time_of(algorithm, protocol).value_or(least) : least;
          time < least) {
        least = time;
        best = {algorithm, protocol};
      }
    }
  }
  if (best) {
    assign(cell, "algorithm", best->first);
    assign(cell, "protocol", best->second);
  }
}

}  // namespace wiretwin
