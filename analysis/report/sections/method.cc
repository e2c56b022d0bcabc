// What was tested, and the commands that do it again.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>

#include "analysis/campaign/matching.h"
#include "analysis/report/render/words.h"
#include "analysis/report/sections/sections.h"
#include "model/quoting/escape.h"

namespace wiretwin::reporting {
namespace {

constexpr std::size_t kMostValues = 12;
constexpr std::size_t kMostPlatforms = 4;

std::string in_words(std::string_view name, const std::set<Value>& values) {
  std::vector<std::string> words;
  for (const Value& value : values) {
    if (is_known(value)) {
      words.push_back(value_in_words(name, value));
    }
  }
  // Only dates that start with the year sort as they should.
  const bool is_sorted = name != "date" || std::ranges::all_of(words, [](const std::string& date) {
                           return date.find_first_not_of("0123456789") == 4;
                         });
  if (!is_sorted && words.size() > kMostValues) {
    return counted(words.size(), "value");
  }
  if (words.size() > kMostValues || (name == "date" && is_sorted && words.size() > 2)) {
    return fmt::format("{} to {} ({})", words.front(), words.back(),
                       counted(words.size(), "value"));
  }
  return listed(words, name == "versions" ? " / " : ", ");
}

/// Of a dimension, or of another column.
std::set<Value> values_taken(const ReportData& results, std::string_view name) {
  std::set<Value> values;
  if (const Dimension* const dimension = find_named(results.dimensions(), name)) {
    for (const Entry* entry : results.all()) {
      values.insert(dimension->read(*entry->rows.front()));
    }
  } else {
    const auto* const column = find_named(outcome_columns(), name);
    for (const Row& row : results.rows()) {
      values.insert(column->get(row.outcome));
    }
  }
  values.erase(Value{});
  return values;
}

ReportTable hardware(const ReportData& results) {
  std::vector<EntryGroup> platforms =
      group_by(results.select(std::not_fn(&Entry::is_on_unknown_hardware)),
               [](const Entry& entry) { return entry.cell().platform; });
  if (platforms.empty()) {
    return {};
  }
  ReportTable table{.caption = "The hardware, as its platform file describes it",
                    .columns = {{"Part", Column::Holds::words}}};
  if (platforms.size() > kMostPlatforms) {
    table.remark = fmt::format("These are the first of {}.", counted(platforms.size(), "platform"));
    platforms.resize(kMostPlatforms);
  }
  table.rows = {{{"CPU"}}, {{"NIC"}}, {{"PCIe"}}, {{"GPU"}}};
  for (const EntryGroup& group : platforms) {
    const Entry& plainest =
        *std::ranges::min(group, {}, [](const Entry* one) { return one->cell().overrides.size(); });
    const Platform& platform = plainest.setup->platform;
    table.columns.push_back({plainest.cell().platform, Column::Holds::prose});
    table.rows[0].push_back(
        {fmt::format("Clusters: {}, each of {} fast and {} slow cores", platform.cpu.clusters,
                     platform.cpu.fast_cores, platform.cpu.slow_cores)});
    table.rows[1].push_back({fmt::format("{} Gb/s", platform.nic.link.in_gbps())});
    table.rows[2].push_back({fmt::format("{} × Gen{} x{}", platform.pcie.rails, platform.pcie.gen,
                                         platform.pcie.lanes)});
    table.rows[3].push_back({fmt::format("{} × {} SMs, {}", platform.node.gpus, platform.gpu.sms,
                                         platform.gpu.integrated ? "integrated" : "discrete")});
  }
  return table;
}

/// A name that starts with a hyphen would be taken for a flag.
std::string path_word(const std::string& path) {
  return shell_word(path.size() > 1 && path.starts_with('-') ? "./" + path : path);
}

/// The flag that repeats the search whose results these rows are, if they are.
std::string search_flag(std::span<const Row> rows) {
  const auto found =
      std::ranges::find_if(rows, [](const Row& row) { return !allowed_loss(row).empty(); });
  if (found == rows.end()) {
    return {};
  }
  return allowed_loss(*found) == "0" ? " --loss-free"
                                     : " --max-loss " + shell_word(allowed_loss(*found));
}

std::string_view where_to_run(std::span<const Row> rows) {
  if (std::ranges::all_of(rows, crossed_no_nic)) {
    return "";
  }
  return std::ranges::any_of(rows, &Cell::is_collective, &Row::cell) ? " --hostfile hosts.txt"
                                                                     : " --endpoints ends.yaml";
}

/// Beside the reader, and never one of the inputs.
std::string fresh_name(std::span<const InputFile> inputs, std::size_t index) {
  std::string stem = inputs.size() == 1 ? "again" : fmt::format("again-{}", index + 1);
  while (std::ranges::any_of(inputs, [&](const InputFile& input) {
    return std::filesystem::path(input.path).stem() == stem;
  })) {
    stem += "-new";
  }
  return stem + ".csv";
}

}  // namespace

std::string values_in_words(const ReportData& results, std::string_view name) {
  return in_words(name, values_taken(results, name));
}

bool is_default(const ReportData& results, std::string_view name) {
  const Setting* const setting = find_named(settings(), name);
  return setting != nullptr &&
         std::ranges::none_of(results.judged().plan.setups,
                              [&](const Setup& setup) { return setup.is_stated(*setting); });
}

Section system_under_test(const ReportData& results) {
  const Names headline{"platform", "software", "transport", "link_gbps", "mtu",        "hosts",
                       "rails",    "host",     "versions",  "source",    "duration_s", "date"};
  const std::vector<Column> columns{{"Name", Column::Holds::words},
                                    {"Values", Column::Holds::prose}};
  ReportTable main{.caption = "The set-up, and the settings that vary", .columns = columns};
  ReportTable rest{.caption = "The other settings", .columns = columns, .is_folded = true};
  Names names = names_in(results.dimensions());
  names.insert(names.end(), {"source", "date"});
  for (const std::string_view name : names) {
    if (const std::set<Value> values = values_taken(results, name); !values.empty()) {
      ReportTable& table =
          values.size() > 1 || std::ranges::count(headline, name) > 0 ? main : rest;
      table.rows.push_back({{std::string(name)},
                            {.text = in_words(name, values),
                             .detail = is_default(results, name) ? "the default" : ""}});
    }
  }
  const Judged& judged = results.judged();
  std::string origin = judged.was_simulated ? "Predictions were simulated for this page."
                                            : "Predictions come from the files.";
  if (judged.predictions.empty() && !judged.has_predicted_rows && judged.traced.empty()) {
    origin = "Nothing here is predicted.";
  }
  return {.title = "System under test",
          .introduction =
              "As the rows state it; a setting that they leave out has its default. " + origin,
          .tables = {hardware(results), main, rest}};
}

Section how_to_reproduce(const Judged& judged, const ReportOptions& options) {
  const std::vector<InputFile>& inputs = judged.files;
  std::string settings;
  for (const std::string& assignment : options.assignments) {
    settings += " --set " + shell_word(assignment);
  }
  const std::string exact = options.exact ? " --exact" : "";
  const std::string tolerance =
      options.tolerance_pct ? fmt::format(" --tolerance {}", *options.tolerance_pct) : "";
  std::string report = "wiretwin report";
  Commands model{"To simulate the cells again:"};
  Commands real{
      "To measure them again with wiretwin's own backends. Any endpoints or host file is yours to "
      "write, and names the real ports or hosts:"};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::string file = path_word(inputs[i].path);
    report += " " + file;
    const std::span<const Row> rows = judged.rows_of(inputs[i]);
    if (std::ranges::all_of(rows, is_prediction, &Row::outcome)) {
      model.lines.push_back(
          fmt::format("wiretwin predict {}{}{}{}", file, settings, search_flag(rows), exact));
      continue;
    }
    model.lines.push_back(
        fmt::format("wiretwin compare {}{}{}{} --exit-zero", file, settings, tolerance, exact));
    // Which hosts were paired is no setting, so the rows alone cannot run them again.
    if (std::ranges::all_of(rows, [](const Row& row) { return row.outcome.src_host.empty(); })) {
      real.lines.push_back(fmt::format("wiretwin measure {}{}{}{} -o {}", file, settings,
                                       search_flag(rows), where_to_run(rows),
                                       fresh_name(inputs, i)));
    }
  }
  // Only the page's name, so that its bytes do not depend on the folder that it was written to.
  report +=
      fmt::format(" -o {}{}{}{}{}{}", path_word(std::filesystem::path(options.output).filename()),
                  options.title.empty() ? "" : " --title=" + shell_word(options.title), settings,
                  tolerance, exact, options.no_predict ? " --no-predict" : "");
  Section section{.title = "How to reproduce it",
                  .introduction = "Run these where the files' names lead to them.",
                  .commands = {{"To write this page:", {report}}, model, real}};
  if (std::ranges::count(inputs, "-", &InputFile::path) > 0) {
    section.remarks.emplace_back("The file named - is standard input: pipe the same rows in.");
  }
  std::erase_if(section.commands, [](const Commands& block) { return block.lines.empty(); });
  return section;
}

}  // namespace wiretwin::reporting
