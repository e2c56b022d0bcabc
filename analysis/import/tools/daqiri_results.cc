// Turns DAQIRI's CSV files into rows.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/import/importers.h"
#include "analysis/import/paste.h"
#include "model/base/text.h"
#include "model/network/wire.h"
#include "model/rows/record.h"
#include "model/scenario/settings.h"
#include "model/scenario/variable.h"

namespace wiretwin::importing {
namespace {

/// The rest are carried along.
constexpr auto kTranslated = std::to_array<std::string_view>(
    {"backend", "post_process", "payload", "batch", "pairs", "target_gbps", "rep", "seconds",
     "packets", "pps", "gbps", "rx_gbps", "cpu_tx_pct", "cpu_rx_pct", "gpu_sm_pct", "cell",
     "post_process_gemm_dim", "post_process_gemm_n"});
constexpr auto kCarried = std::to_array<std::string_view>(
    {"lang", "bytes", "drops", "drops_kind", "tx_cores", "rx_cores", "gpu_mem_pct", "gpu_mem_bw",
     "cpu_master_pct", "cpu_busy_mean", "post_process_sync", "post_process_batch"});
constexpr auto kNoFigure =
    std::to_array<std::string_view>({"", "-", "na", "n/a", "#n/a", "nan", "-nan", "inf", "-inf"});
constexpr std::string_view kRoceDrops = "rdma-cqe-error";
constexpr double kMultiQueueBatch = 10240;

bool is_among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool is_column(std::string_view name) {
  const std::string canonical = canonical_name(name);
  return is_among(kTranslated, canonical) || is_among(kCarried, canonical);
}

/// One line, whose columns have canonical names.
class ResultLine {
 public:
  explicit ResultLine(Record record) : record_(std::move(record)) {
    for (ExtraColumn& field : record_.fields) {
      field.name = canonical_name(field.name);
    }
  }

  const Record& record() const { return record_; }
  bool has(std::string_view name) const { return find_named(record_.fields, name) != nullptr; }

  std::string text(std::string_view name) const {
    const ExtraColumn* const field = find_named(record_.fields, name);
    return field == nullptr ? "" : lower_case(trimmed(field->text));
  }

  /// Its rates and shares never reach a thousand, so their comma is a decimal one.
  Figure real(std::string_view name) const {
    std::string number = text(name);
    if (std::ranges::count(number, ',') == 1 && (name != "pps" || !looks_like_thousands(number))) {
      std::ranges::replace(number, ',', '.');
    }
    return parse(Domain::real(0, 1e18, name.ends_with("_pct") ? Unit::percent : Unit::none), name,
                 number);
  }

  Figure whole(std::string_view name) const {
    return parse(Domain::whole(0, 1e18), name, text(name));
  }

  /// It writes 0 for a setting that a backend does not have.
  Value count(std::string_view name) const {
    const Figure figure = whole(name);
    return is_measured(figure) ? value_of(figure) : Value{};
  }

  /// Older RoCE rows break in two inside `drops`, and `rest` starts with its second half.
  void join(const Record& rest) {
    auto field = std::ranges::find(record_.fields, "drops_kind", &ExtraColumn::name);
    for (std::size_t i = 1; i < rest.fields.size() && field != record_.fields.end(); ++i) {
      (field++)->text = rest.fields[i].text;
    }
  }

 private:
  static Figure parse(const Domain& domain, std::string_view name, const std::string& number) {
    return is_among(kNoFigure, number) ? Figure{} : std::get<double>(domain.parse(name, number));
  }

  Record record_;
};

void reveal_pipeline(const ResultLine& entry, Reading& reading) {
  if (!entry.has("backend")) {
    const std::string cell = entry.text("cell");
    const Words queues = words_of(cell, "tr");
    if (queues.size() != 2 || !is_digits(queues[0]) || !is_digits(queues[1])) {
      throw SettingError("cell", in_quotes(cell) + " is not known; expected queues such as 2t1r");
    }
    reading.reveal("transport", "dpdk");
    reading.reveal("tx_queues", std::string(queues[0]));
    reading.reveal("rx_queues", std::string(queues[1]));
    reading.reveal("batch", kMultiQueueBatch);
    reading.reveal("pairs", 1.0);
    return;
  }
  const std::string backend = entry.text("backend");
  const std::string transport = backend.starts_with("socket-") ? backend.substr(7) : backend;
  if (transport != "rdma" && !is_among(kTransportNames, transport)) {
    throw SettingError(
        "backend",
        in_quotes(backend) + " is not known; expected dpdk, rdma, socket-tcp or socket-udp");
  }
  reading.reveal("transport", transport == "rdma" ? "roce" : transport);
}

void reveal_settings(const ResultLine& entry, Reading& reading) {
  const Cell& cell = reading.row.cell;
  reveal_pipeline(entry, reading);
  reading.reveal("payload_bytes", entry.count("payload"));
  reading.reveal("batch", entry.count("batch"));
  reading.reveal("pairs", entry.count("pairs"));
  reading.guess("pairs", 1.0);
  reading.guess("hosts", 1.0);
  if (const Figure target = entry.real("target_gbps")) {
    const auto pacers = static_cast<double>(is_socket(cell.transport) ? cell.pairs : 1);
    reading.reveal("target_gbps", rounded_figure(*target * pacers));
  }
  if (const Figure seconds = entry.real("seconds"); is_measured(seconds)) {
    reading.reveal("duration_s", nominal_seconds(seconds.value_or(0)));
  }
  if (const std::string workload = entry.text("post_process"); !workload.empty()) {
    reading.reveal("workload", workload);
  }
  if (cell.workload == Workload::gemm || cell.workload == Workload::gemm_fp16) {
    reading.reveal("gemm_n", entry.count("post_process_gemm_n"));
    reading.reveal("gemm_n", entry.count("post_process_gemm_dim"));
  }
}

/// Its `gbps`, `packets` and `pps` count what a socket sent.
void report_socket(const ResultLine& entry, double sent, Reading& reading) {
  const bool is_udp = reading.row.cell.transport == Transport::udp;
  const Figure received = entry.real("rx_gbps");
  if (received == 0) {
    reading.fail("DAQIRI wrote 0 for the rate received");
    return;
  }
  reading.report("tx_gbps", sent);
  if (!received) {
    reading.report("gbps", is_udp ? std::nullopt : Figure(sent));
    reading.remarks.emplace_back(is_udp ? "there is no rx_gbps, so what arrived is unknown"
                                        : "there is no rx_gbps, so gbps is the rate sent");
    return;
  }
  reading.report("gbps", received);
  reading.report("pps", rounded_figure(*received * 1e9 / reading.row.cell.payload.bits()));
  if (is_udp) {
    reading.report("loss_pct", rounded_figure(100 * std::max(0.0, 1 - *received / sent)));
  }
}

void report_figures(const ResultLine& entry, Reading& reading) {
  const Transport transport = reading.row.cell.transport;
  const Figure gbps = entry.real("gbps");
  if (!gbps || *gbps == 0) {
    reading.fail(gbps && is_socket(transport)
                     ? "DAQIRI wrote 0, as its older script did for every socket run"
                     : fmt::format("DAQIRI wrote {} for the rate", in_quotes(entry.text("gbps"))));
    return;
  }
  if (is_socket(transport)) {
    report_socket(entry, *gbps, reading);
  } else {
    reading.report("gbps", gbps);
    reading.report("packets", entry.whole("packets"));
    reading.report("pps", entry.real("pps"));
  }
  reading.report("cpu_tx_pct", entry.real("cpu_tx_pct"));
  reading.report("cpu_rx_pct", entry.real("cpu_rx_pct"));
  reading.report("gpu_pct", entry.real("gpu_sm_pct"));
}

bool is_daqiri_column(std::string_view name) {
  return name == kSchemaColumn || find_variable(name) != nullptr ||
         find_named(outcome_columns(), name) != nullptr ||
         find_named(judgement_columns(), name) != nullptr ||
         find_named(diagnosis_columns(), name) != nullptr;
}

void carry_the_rest(const ResultLine& entry, Reading& reading) {
  const bool is_dpdk = reading.row.cell.transport == Transport::dpdk;
  for (const ExtraColumn& field : entry.record().fields) {
    if (is_dpdk && field.name == "drops" && number_of(trimmed(field.text)) == 0) {
      reading.remarks.emplace_back(
          "its script writes 0 drops for every DPDK run, so loss is unknown");
    } else if (!field.name.empty() && !is_among(kTranslated, field.name)) {
      reading.row.extras.push_back(
          {(is_daqiri_column(field.name) ? "daqiri_" : "") + field.name, field.text});
    }
  }
}

Reading reading_of(const ResultLine& entry, bool is_cut_off) {
  Reading reading("daqiri", "daqiri");
  if (is_cut_off) {
    reading.fail("the file is cut off within this row");
    return reading;
  }
  reveal_settings(entry, reading);
  reading.report("rep", entry.whole("rep"));
  report_figures(entry, reading);
  carry_the_rest(entry, reading);
  Cell& cell = reading.row.cell;
  if (reading.row.outcome.has_failed() && cell.transport == Transport::udp &&
      cell.payload > kLargestDatagram) {
    reading.fail(fmt::format("{} bytes do not fit a datagram", cell.payload.count()));
    forget(cell, "payload_bytes");
  }
  return reading;
}

/// `runs.csv`, or the multi-queue sweep's CSV.
bool is_daqiri_results(const TextFile& file) {
  const auto names_pipeline = [](std::string_view name) {
    return canonical_name(name) == "backend" || canonical_name(name) == "tx_cores";
  };
  return has_csv_header(file, names_pipeline) && has_csv_header(file, [](std::string_view name) {
           return canonical_name(name) == "payload";
         });
}

void read_daqiri_results(const TextFile& file, Findings& findings) {
  // With a last line end, a row that is cut off reaches us instead of failing the file.
  const bool is_unfinished = !file.text.ends_with('\n') && !file.text.ends_with('\r');
  const TextFile ended{file.name, is_unfinished ? file.text + "\n" : ""};
  const auto for_each_record = [&](const RecordSink& sink) {
    read_csv(is_unfinished ? ended : file, is_column, sink);
  };
  const auto is_second_half = [](const Record& record) {
    return record.fields.size() > 1 && lower_case(trimmed(record.fields[1].text)) == kRoceDrops;
  };
  std::size_t rows = 0;
  for_each_record([&](const Record& record) {
    findings.check_count(is_second_half(record) ? rows : ++rows, record.where.line);
  });

  std::optional<ResultLine> entry;
  const auto add = [&](bool may_be_cut_off) {
    if (entry) {
      const Location& where = entry->record().where;
      const bool is_cut_off = may_be_cut_off && entry->has("drops") && entry->text("drops").empty();
      findings.add(located(where, [&] { return reading_of(*entry, is_cut_off); }), where.line);
    }
  };
  for_each_record([&](const Record& record) {
    if (entry && is_second_half(record)) {
      entry->join(record);
    } else {
      add(false);
      entry.emplace(record);
    }
  });
  add(is_unfinished);
}

}  // namespace

Importer daqiri_results_importer() {
  return {"DAQIRI", Importer::Format::results, is_daqiri_results, read_daqiri_results};
}

}  // namespace wiretwin::importing
