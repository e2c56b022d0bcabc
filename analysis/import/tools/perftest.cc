// Turns perftest's runs into rows.
#include "analysis/import/tools/perftest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/import/importers.h"
#include "analysis/import/machines.h"
#include "model/base/text.h"
#include "model/scenario/variable.h"

namespace wiretwin::importing {
namespace {

constexpr double kGbpsPerMebibyte = mebibytes(1).bits() / 1e9;
/// Where `-a` stops.
constexpr double kLargestSweptSize = 0x1p23;
// Its defaults.
constexpr double kInlineSend = 236;
constexpr double kInlineWrite = 220;
constexpr double kUsualModeration = 100;
constexpr Bytes kLargestModerated = kibibytes(8);
constexpr auto kPerftestLineStarts = std::to_array<std::string_view>(
    {"#bytes", "Dual-port", "Number of qps", "Connection type", "local address"});

std::string_view parameter(const PerftestRun& run, std::string_view name) {
  const auto found = run.parameters.find(name);
  return found == run.parameters.end() ? "" : std::string_view(found->second);
}

/// What it printed, or else what was typed.
Value setting(const PerftestRun& run, std::string_view name, std::string_view letter,
              std::string_view flag) {
  const Figure printed = leading_number(parameter(run, name));
  return value_of(printed ? printed : run.command.number(letter, flag));
}

/// By its name or, if that was cut off, by its columns.
bool is_latency_test(const PerftestRun& run) {
  return contains(run.title, "latency") ||
         (run.title.empty() && run.command.program().ends_with("_lat")) ||
         (!run.results.empty() &&
          (run.results.front().figure("t typical") || run.results.front().figure("t avg")));
}

void reveal_operation(const PerftestRun& run, Reading& reading) {
  const std::string& name = run.title.empty() ? run.command.program() : run.title;
  if (is_latency_test(run)) {
    reading.reveal("direction", "ping-pong");
  }
  if (name.empty()) {
    reading.guess("roce_op", "write");
    reading.guess("direction", "one-way");
    return;
  }
  if (contains(name, "atomic")) {
    throw SettingError("roce_op", "wiretwin has no atomic operations");
  }
  for (const char* operation : {"send", "write", "read"}) {
    if (contains(name, operation)) {
      reading.reveal("roce_op", operation);
    }
  }
  const bool both = contains(name, "bidirectional") ||
                    (run.title.empty() && run.command.has("-b", "--bidirectional"));
  if (!is_latency_test(run)) {
    reading.reveal("direction", both ? "both" : "one-way");
  }
}

/// Only where the run departs from what perftest does on a ConnectX, which the profile describes.
void reveal_requests(const PerftestRun& run, Reading& reading) {
  const Cell& cell = reading.row.cell;
  const Value inline_size = setting(run, "max inline data", "-I", "--inline_size");
  if (is_known(inline_size)) {
    reading.vouched_for.emplace_back("roce.inline_size");
  }
  const double usual = cell.roce_op == RoceOp::send ? kInlineSend : kInlineWrite;
  if (is_known(inline_size) && cell.roce_op != RoceOp::read &&
      inline_size != Value{cell.is_ping_pong() ? usual : 0}) {
    reading.override_value(
        "roce.inline_size",
        std::min(inline_size, Value{variable_named("roce.inline_size").domain.max}));
    if (!cell.is_ping_pong()) {
      reading.override_value("roce.inlines_streams", "true");
    }
  }
  const Value moderation = setting(run, "cq moderation", "-Q", "--cq-mod");
  const double depth = cell.tx_depth > 0 ? static_cast<double>(cell.tx_depth) : kUsualModeration;
  if (is_known(moderation) && !cell.is_ping_pong() && cell.batch <= 1 &&
      cell.payload <= kLargestModerated && moderation != Value{std::min(kUsualModeration, depth)}) {
    reading.override_value("roce.signal_every", moderation);
  }
}

void reveal_path(const PerftestRun& run, Reading& reading) {
  const bool same_gid = run.gid_lines > 1 && run.gids.size() == 1;
  const bool same_lid = run.gids.empty() && !run.local.empty() && !run.remote.empty() &&
                        run.lids.size() == 1 && !run.lids.contains("0000");
  if (same_gid || same_lid) {
    reading.reveal("hosts", 1.0);
    reading.remarks.emplace_back("both ends are one port, so the traffic crossed no cable");
  } else {
    reading.guess("hosts", 2.0);
  }
  // It prints RoCE's MTU, which several interface MTUs give. These are the usual ones.
  const std::map<double, double> interface_mtus{
      {256, 576}, {512, 700}, {1024, 1500}, {2048, 2200}, {4096, 9000}};
  const auto mtu = interface_mtus.find(leading_number(parameter(run, "mtu")).value_or(0));
  if (mtu != interface_mtus.end()) {
    reading.guess("mtu", mtu->second);
    reading.vouched_for.emplace_back("mtu");
  }
  if (parameter(run, "link type") == "ib") {
    reading.override_value("nic.layer", "infiniband");
  }
  if (parameter(run, "device").starts_with("rxe")) {
    reading.why_no_nic = "the device is Soft-RoCE";
  }
  if (const std::string_view type = parameter(run, "connection type");
      !type.empty() && type != "rc") {
    reading.remarks.push_back(
        fmt::format("the connection type is {}, and the model's is RC", in_quotes(type)));
  }
}

void reveal_machine(const PerftestRun& run, Reading& reading) {
  const std::string_view device = parameter(run, "device");
  const bool is_on_gpu = !run.gpu.empty() || run.command.has("", "--use_cuda");
  if (platform_with(run.gpu) == "dgx-spark" || spark_rail_of(device)) {
    reading.guess("platform", "dgx-spark");
  } else if (is_on_gpu) {
    // A Spark's NIC cannot write to its GPU's memory, so this is some other machine.
    reading.lack("platform", "generic",
                 fmt::format("the data went to a GPU{}, not a Spark's, by a PCIe path that the "
                             "print-out does not show",
                             run.gpu.empty() ? "" : ", " + in_quotes(run.gpu)));
  } else if (parameter(run, "link type") == "ib") {
    reading.guess("platform", "generic");
  }
}

Reading cell_of(const PerftestRun& run, Figure size) {
  Reading reading("perftest", "perftest");
  reading.reveal("transport", "roce");
  reading.reveal("payload_bytes", value_of(size));
  reading.reveal("pairs", setting(run, "number of qps", "-q", "--qp"));
  reading.reveal("tx_depth", setting(run, "tx depth", "-t", "--tx-depth"));
  reading.reveal("rx_depth", setting(run, "rx depth", "-r", "--rx-depth"));
  reading.reveal("batch", setting(run, "post list", "-l", "--post_list"));
  reading.reveal("duration_s", value_of(run.command.number("-D", "--duration")));
  reveal_operation(run, reading);
  reveal_requests(run, reading);
  reveal_path(run, reading);
  reveal_machine(run, reading);
  if (run.command.has("", "--rate_limit")) {
    reading.lack("target_gbps", 0.0, "the run had --rate_limit, whose total is the target");
  }
  return reading;
}

void fail_for(Figure figure, const PerftestResult& result, Reading& reading) {
  reading.fail(fmt::format(
      "perftest printed {} for its result{}{}", figure.value_or(0),
      result.warning.empty() ? "" : ", after this warning on its clock: ", result.warning));
}

void report_bandwidth(const PerftestResult& result, double average, double mpps, Reading& reading) {
  const double by_messages = mpps * result.size.value_or(0) * 8e-3;
  bool in_mebibytes = result.unit.starts_with('m');
  if (result.unit.empty()) {
    // The units are 119 times apart, so the message rate tells which this is.
    in_mebibytes = average > 10 * by_messages;
  }
  // Two decimals round a slow run of small messages to nothing.
  const double gbps = average == 0 ? by_messages : average * (in_mebibytes ? kGbpsPerMebibyte : 1);
  if (!is_measured(gbps)) {
    fail_for(average, result, reading);
    return;
  }
  const auto directions = static_cast<double>(reading.row.cell.directions());
  reading.report("gbps", rounded_figure(gbps / directions));
  if (in_mebibytes) {
    reading.remarks.emplace_back("perftest's MB/sec is MiB/s, so 1000 of them are 8.39 Gb/s");
  }
  if (directions > 1) {
    reading.remarks.emplace_back("gbps is one direction's, half of what perftest printed");
  }
  if (!is_measured(mpps)) {
    return;
  }
  const double pps = mpps * 1e6 / directions;
  reading.report("pps", std::round(pps * 10) / 10);
  // A timed run has no peak, and counts the messages of a whole number of seconds.
  const double seconds = result.figure("n iterations").value_or(0) / pps;
  if (result.figure("bw peak") == 0 && reading.row.cell.duration == Duration{} && seconds > 0.95 &&
      seconds < 86400 && std::abs(seconds - std::round(seconds)) < 0.01 * seconds) {
    reading.reveal("duration_s", std::round(seconds));
  }
}

void report_latency(const PerftestResult& result, Reading& reading) {
  const Figure median = result.figure("t typical");
  const Figure main = median ? median : result.figure("t avg");
  if (result.unit == "cycles") {
    reading.fail("perftest timed it in CPU cycles; run it without -C");
  } else if (!is_measured(main)) {
    fail_for(main, result, reading);
  } else if (median) {
    const auto either = [&](std::string_view text_name, std::string_view json_name) {
      return result.figure(text_name) ? result.figure(text_name) : result.figure(json_name);
    };
    reading.report("latency_p50_us", median);
    reading.report("latency_p99_us", either("99% percentile", "percentile 99"));
    reading.report("latency_p999_us", either("99.9% percentile", "percentile 99.9"));
  } else {
    const std::string mean = to_text(value_of(main));
    reading.row.extras.push_back({"latency_mean_us", mean, true});
    reading.remarks.push_back(fmt::format("a timed run gives only the mean latency, {} us", mean));
  }
}

std::string cause_of_end(const PerftestRun& run, std::string_view otherwise) {
  return run.errors.empty() ? std::string(otherwise) : fmt::to_string(fmt::join(run.errors, "; "));
}

Reading reading_of(const PerftestRun& run, const PerftestResult& result) {
  Reading reading = cell_of(run, result.size);
  const Figure average = result.figure("bw average");
  const Figure mpps = result.figure("msgrate");
  if (average && (mpps || !result.unit.empty())) {
    report_bandwidth(result, *average, mpps.value_or(0), reading);
  } else if (result.figure("t typical") || result.figure("t avg")) {
    report_latency(result, reading);
  } else {
    reading.fail(cause_of_end(run, "the output is cut off within this result"));
  }
  return reading;
}

/// The size that a sweep would have gone on to.
Figure next_size(const PerftestRun& run) {
  const std::size_t count = run.results.size();
  const double last = run.results.back().size.value_or(0);
  const bool doubles = count > 1 && run.results[count - 2].size == last / 2;
  const bool is_sweep = doubles || run.command.has("-a", "--all");
  return is_sweep && last < kLargestSweptSize ? Figure(2 * last) : std::nullopt;
}

/// The row for what a run did not get to print, if there is any such.
void add_unfinished(const PerftestRun& run, Findings& findings) {
  const auto add = [&](int line, Figure size, std::string_view otherwise) {
    findings.try_add(line, [&] {
      Reading reading = cell_of(run, size);
      reading.fail(cause_of_end(run, otherwise));
      reading.is_doubtful = run.title.empty() && run.errors.empty() && run.results.empty();
      return reading;
    });
  };
  if (run.results.empty()) {
    add(run.line, run.command.number("-s", "--size"),
        "perftest printed no result: it was cut off, or this is a server that prints none");
    return;
  }
  const PerftestResult& last = run.results.back();
  const Figure next = next_size(run);
  if (!run.is_closed && !last.figures.empty() &&
      ((next && !run.is_shortened) || !run.errors.empty())) {
    add(last.line + 1, next ? next : last.size, "the sweep is cut off before this size");
  }
}

/// Clients in other terminals leave only hints: a port of their own, a run without end, or runs on
/// both of a Spark's rails.
bool may_share_link(const PerftestRun& run, bool has_both_rails) {
  const bool repeats = run.results.size() > 1 && run.results[0].size == run.results[1].size;
  return has_both_rails || repeats || run.batch > 0 || run.command.has("-p", "--port") ||
         run.command.has("", "--run_infinitely");
}

void read_perftest(const TextFile& file, Findings& findings) {
  const std::vector<PerftestRun> runs = perftest_runs(file.text, findings);
  const auto is_on_rail = [&](int rail) {
    return std::ranges::any_of(runs, [&](const PerftestRun& run) {
      return spark_rail_of(parameter(run, "device")) == rail;
    });
  };
  const bool has_both_rails = is_on_rail(0) && is_on_rail(1);
  int clients = 0;
  for (const PerftestRun& run : runs) {
    for (const PerftestResult& result : run.results) {
      findings.try_add(result.line, [&] {
        Reading reading = reading_of(run, result);
        reading.batch = run.batch;
        reading.client = clients + result.client;
        if (std::cmp_less(result.client, run.devices.size())) {
          reading.device = run.devices[static_cast<std::size_t>(result.client)];
        }
        reading.may_share_link = !is_latency_test(run) && may_share_link(run, has_both_rails);
        return reading;
      });
    }
    clients += std::max(1, static_cast<int>(run.devices.size()));
    add_unfinished(run, findings);
  }
}

}  // namespace

Importer perftest_importer() {
  return {"perftest",
          Importer::Format::print_out,
          [](const TextFile& file) { return shows_perftest(file.text); },
          read_perftest,
          kPerftestLineStarts,
          [](const TextFile& line) { return contains(line.text, R"("test_info")"); }};
}

}  // namespace wiretwin::importing
