// Turns the runs of nccl-tests into rows, from their out-of-place columns.
#include "analysis/import/tools/nccl_tests.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "analysis/import/importers.h"
#include "analysis/import/machines.h"
#include "analysis/import/paste.h"
#include "model/base/text.h"

namespace wiretwin::importing {
namespace {

constexpr auto kNcclLineStarts =
    std::to_array<std::string_view>({"# nThread", "# Using devices", "# Collective test", "#  Rank",
                                     "#       size", "# Out of bounds", "# Avg bus"});
/// Bandwidths have two decimals, so below this many GB/s their ratio says too little.
constexpr double kTellingBandwidth = 0.2;
constexpr double kBandwidthRounding = 0.005;
constexpr double kGpusOnBoard = 8;
constexpr double kMostRanks = 65536;

struct NcclShape {
  std::string collective;
  Figure ranks;
  bool knows_ranks = false;
  double per_host = 0;  ///< 0 without a list of ranks.
};

/// Older logs name no collective, but the figures betray it.
std::string collective_of(const NcclRun& run, const NcclResult* best) {
  const std::string named = run.program.substr(0, run.program.rfind("_perf"));
  if (!named.empty() || best == nullptr) {
    return named == "alltoall" ? "all_to_all" : named;
  }
  if (best->has_root) {
    return best->reduces ? "reduce" : "broadcast";
  }
  if (!best->reduces) {
    return best->checks_in_place ? "all_gather" : "all_to_all";
  }
  if (best->algbw >= kTellingBandwidth && best->busbw < best->algbw) {
    return "reduce_scatter";
  }
  return best->checks_in_place ? "all_reduce" : "sendrecv";
}

/// The fewest and the most ranks that give the ratio of a row's two bandwidths, as they are
/// rounded.
std::pair<double, double> ranks_allowed(std::string_view collective, const NcclResult* best) {
  if (best == nullptr || !(best->algbw >= kTellingBandwidth) || !(best->busbw > 0) ||
      (!collective.starts_with("all_") && collective != "reduce_scatter")) {
    return {2, kMostRanks};
  }
  const auto ranks_at = [&](double slip) {
    const double rest =
        1 - (best->busbw + slip) / (best->algbw - slip) / (collective == "all_reduce" ? 2 : 1);
    return rest > 1 / kMostRanks ? 1 / rest : kMostRanks;
  };
  const double fewest = std::max(2.0, std::ceil(ranks_at(-kBandwidthRounding) - 0.01));
  return {fewest, std::max(fewest, std::floor(ranks_at(kBandwidthRounding) + 0.01))};
}

/// People shorten the list, and give all hosts one name, under which the GPUs' places repeat.
double ranks_per_host(const NcclRun& run, bool is_whole_list) {
  std::map<std::string, double> hosts;
  std::set<std::string> places;
  double most = 0;
  for (const auto& [rank, listed] : run.ranks) {
    places.insert(listed.place);
    most = std::max({most, ++hosts[listed.host], is_whole_list ? 0 : listed.device + 1});
  }
  if (hosts.size() == 1 && places.size() > 1 && places.size() < run.ranks.size() && is_whole_list) {
    most = static_cast<double>(places.size());
  }
  return platform_with(run.gpu) == "dgx-spark" ? 1 : most;
}

NcclShape shape_of(const NcclRun& run) {
  const NcclResult* const best =
      run.results.empty() ? nullptr
                          : &*std::ranges::max_element(run.results, {}, &NcclResult::algbw);
  NcclShape shape{collective_of(run, best)};
  const auto [fewest, most] = ranks_allowed(shape.collective, best);
  const double listed = run.ranks.empty() ? 0 : run.ranks.rbegin()->first + 1;
  const double told = std::max(listed, run.reported_ranks.value_or(0));
  shape.knows_ranks = told >= fewest;
  if (shape.knows_ranks) {
    shape.ranks = told;
  } else if (best != nullptr || listed > 0) {
    const double round = std::exp2(std::ceil(std::log2(fewest)));
    shape.ranks = round <= most ? round : fewest;
  }
  shape.per_host = ranks_per_host(run, shape.ranks == static_cast<double>(run.ranks.size()));
  // A list that stops within the first host says nothing of its size.
  const bool has_board = !platform_with(run.gpu).empty() && platform_with(run.gpu) != "dgx-spark";
  if (has_board && shape.per_host == listed && shape.ranks > listed) {
    shape.per_host = std::min(kGpusOnBoard, shape.ranks.value_or(0));
  }
  return shape;
}

/// A collective's hosts follow from its ranks, and from how many of them a host holds.
void reveal_gpus(const NcclRun& run, const NcclShape& shape, Reading& reading) {
  const double ranks = shape.ranks.value_or(0);
  const std::string platform(platform_with(run.gpu));
  if (platform == "dgx-spark") {
    reading.reveal("platform", platform);
  } else if (!platform.empty()) {
    reading.guess("platform", platform);
  } else if (!run.gpu.empty()) {
    reading.lack("platform", "generic",
                 fmt::format("no built-in platform has the GPU {}", in_quotes(run.gpu)));
  }
  if (shape.per_host == 0) {
    return;
  }
  const bool is_even = std::fmod(ranks, shape.per_host) == 0;
  const double each = is_even ? shape.per_host : 1;
  if (!is_even) {
    reading.lack("ranks", ranks,
                 "its hosts hold different numbers of GPUs, and the model's do not");
  }
  reading.reveal("hosts", ranks / each);
  const bool is_on_board = !platform.empty() && platform != "dgx-spark";
  if (each != (is_on_board ? kGpusOnBoard : 1)) {
    reading.override_value("node.gpus", each);
  }
  if (const Figure launched = leading_number(after(run.banner, "nGpus"));
      launched > 1 && launched <= each) {
    reading.reveal("gpus_per_thread", value_of(launched));
  }
}

/// In lower case, and without quotes.
std::string variable_of(const NcclRun& run, std::string_view name) {
  const auto found = run.environment.find(name);
  std::string value = found == run.environment.end() ? "" : lower_case(found->second);
  std::erase_if(value, [](char letter) { return letter == '"' || letter == '\''; });
  return value;
}

/// A device that is named may still be idle, so a second rail is only a guess.
void reveal_rails(const NcclRun& run, Reading& reading) {
  const std::string named = variable_of(run, "IB_HCA");
  const Words devices =
      run.devices.empty() ? words_of(named, ",=") : Words(run.devices.begin(), run.devices.end());
  std::set<std::optional<int>> rails;
  for (const std::string_view device : devices) {
    rails.insert(spark_rail_of(device));
  }
  if (rails.empty() || rails.contains(std::nullopt) ||
      (named.starts_with('^') && run.devices.empty())) {
    return;
  }
  reading.guess("platform", "dgx-spark");
  if (reading.row.cell.platform == "dgx-spark" && rails.size() == 1) {
    reading.reveal("rails", 1.0);
  } else if (reading.row.cell.platform == "dgx-spark") {
    reading.guess("rails", 2.0);
  }
}

void reveal_network(const NcclRun& run, Reading& reading) {
  if (reading.row.cell.hosts != 1) {
    const bool is_turned_off =
        variable_of(run, "IB_DISABLE") == "1" || variable_of(run, "NET") == "socket";
    if (!run.network.empty() || is_turned_off) {
      reading.reveal("transport", run.network.empty() || run.network == "Socket" ? "tcp" : "roce");
    }
    if (!run.network.empty() && run.network != "Socket" && !run.network.starts_with("IB") &&
        !contains(run.network, "RDMA")) {
      reading.lack("platform", "generic",
                   fmt::format("NCCL's network is {}, and the model's is a ConnectX",
                               in_quotes(run.network)));
    }
    reveal_rails(run, reading);
  }
  reading.guess("transport", "roce");
}

void reveal_choices(const NcclRun& run, Reading& reading) {
  const std::string algorithm = variable_of(run, "ALGO");
  const std::string protocol = variable_of(run, "PROTO");
  const Collective collective = reading.row.cell.collective;
  if (collective == Collective::all_reduce && (algorithm == "ring" || algorithm == "tree")) {
    reading.reveal("algorithm", algorithm);
  }
  if (collective != Collective::all_to_all && collective != Collective::sendrecv &&
      (protocol == "ll" || protocol == "ll128" || protocol == "simple")) {
    reading.reveal("protocol", protocol);
  }
  if (run.channels > 2) {
    reading.vouched_for.emplace_back("channels");
  }
}

Reading cell_of(const NcclRun& run, const NcclShape& shape, Figure size) {
  Reading reading("nccl-tests", "nccl");
  reading.reveal("payload_bytes", value_of(size));
  if (!run.program.empty()) {
    reading.reveal("collective", shape.collective);
  }
  reading.guess("collective", shape.collective.empty() ? "all_reduce" : shape.collective);
  if (shape.knows_ranks) {
    reading.reveal("ranks", value_of(shape.ranks));
  }
  reading.guess("ranks", value_of(shape.ranks));
  reveal_gpus(run, shape, reading);
  reveal_network(run, reading);
  reveal_choices(run, reading);
  reading.row.outcome.versions = run.version.empty() ? "" : "NCCL " + printable(run.version);
  return reading;
}

std::string cause_of_end(const NcclRun& run, std::string_view otherwise) {
  const std::string cause = run.error.empty() ? std::string(otherwise) : run.error;
  return run.warning.empty() ? cause : fmt::format("{}; NCCL warned: {}", cause, run.warning);
}

/// The bandwidths are the collective's, whatever the time column holds.
NcclResult timed_by_bandwidth(NcclResult result) {
  if (!(result.algbw >= kTellingBandwidth)) {
    throw SettingError("time_us", "-C 1 prints the CPU's time, and algbw is too coarse to give it");
  }
  const auto time_us = [&](double algbw) {
    return algbw > 0 ? Figure(rounded_figure(result.size.value_or(0) / algbw / 1e3)) : std::nullopt;
  };
  result.time_us = time_us(result.algbw);
  result.in_place_us = time_us(result.in_place_algbw);
  return result;
}

Reading reading_of(const NcclRun& run, const NcclShape& shape, const NcclResult& printed) {
  Reading reading = cell_of(run, shape, printed.size);
  const NcclResult result =
      run.times_cpu && printed.time_us ? timed_by_bandwidth(printed) : printed;
  if (!result.time_us) {
    const bool is_last = &printed == &run.results.back() && !run.has_ended;
    reading.fail(cause_of_end(run, is_last ? "the log is cut off within this size"
                                           : "this size's line lacks its figures, as where the "
                                             "lines of a paste were wrapped or cut short"));
  } else if (!is_measured(result.time_us)) {
    reading.fail(fmt::format("nccl-tests printed {} for the time", *result.time_us));
  } else if (result.wrong > 0) {
    reading.fail(fmt::format("nccl-tests found {} wrong values", result.wrong));
  } else {
    // The bandwidths follow once the cell is known. The log rounds small sizes' to nothing.
    reading.report("time_us", result.time_us);
    if (is_measured(result.in_place_us)) {
      reading.row.extras.push_back(
          {std::string(kInPlaceColumn), to_text(value_of(result.in_place_us)), true});
    }
    if (run.times_cpu) {
      reading.remarks.emplace_back("-C 1 prints the CPU's time, so time_us is the size over algbw");
    }
  }
  return reading;
}

/// The size that the sweep would have gone on to.
Figure next_size(const NcclRun& run) {
  if (run.results.empty()) {
    const Figure first = leading_number(after(run.banner, "minBytes"));
    return is_measured(first) ? first : std::nullopt;
  }
  const std::string_view step = first_word(after(run.banner, "step:"));
  const double by = leading_number(step).value_or(0);
  const double last = run.results.back().size.value_or(0);
  const double next = contains(step, "factor") ? last * by : last + by;
  const double most = leading_number(after(run.banner, "maxBytes")).value_or(0);
  return next > last && next <= most ? Figure(next) : std::nullopt;
}

/// One rank copies within its GPU, for which nccl-tests prints a bus bandwidth of 0.
bool has_one_rank(const NcclRun& run) {
  const auto is_copy = [](const NcclResult& result) {
    return result.algbw >= kTellingBandwidth && result.busbw == 0;
  };
  return run.ranks.size() <= 1 && std::ranges::any_of(run.results, is_copy);
}

void add_rows(const NcclRun& run, Findings& findings) {
  if (has_one_rank(run)) {
    findings.warn(run.line, "left out: a run of one rank, which uses no network");
    return;
  }
  const NcclShape shape = shape_of(run);
  bool shows_failure = false;
  for (const NcclResult& result : run.results) {
    if (result.size == 0) {
      findings.warn(result.line, "left out: a size of 0 bytes");
    } else {
      findings.try_add(result.line, [&] { return reading_of(run, shape, result); });
      shows_failure |= !result.time_us || result.wrong > 0;
    }
  }
  const Figure next = run.has_ended || run.is_shortened ? std::nullopt : next_size(run);
  if (!shows_failure && (run.results.empty() || next || !run.error.empty())) {
    findings.try_add(run.results.empty() ? run.line : run.results.back().line + 1, [&] {
      Reading reading = cell_of(run, shape, next);
      reading.fail(cause_of_end(run, "the log is cut off before this result"));
      reading.is_doubtful = !run.has_output || (run.is_shortened && run.error.empty());
      return reading;
    });
  }
}

}  // namespace

Importer nccl_tests_importer() {
  return {"nccl-tests", Importer::Format::print_out,
          [](const TextFile& file) { return shows_nccl_tests(file.text); },
          [](const TextFile& file, Findings& findings) {
            for (const NcclRun& run : nccl_runs(file.text, findings)) {
              add_rows(run, findings);
            }
          },
          kNcclLineStarts};
}

}  // namespace wiretwin::importing
