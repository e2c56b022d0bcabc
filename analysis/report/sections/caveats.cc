// What a reader must know before trusting the page's figures.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analysis/campaign/matching.h"
#include "analysis/report/render/words.h"
#include "analysis/report/sections/sections.h"

namespace wiretwin::reporting {
namespace {

constexpr std::size_t kMostAssumptions = 3;

std::size_t rows_in(const EntryGroup& entries) {
  std::size_t rows = 0;
  for (const Entry* entry : entries) {
    rows += entry->rows.size();
  }
  return rows;
}

/// `import` notes what a tool's output left open, and what was odd about the run.
std::vector<std::string> assumptions(const ReportData& results) {
  std::set<std::string> notes;
  for (const Row& row : results.rows()) {
    if (const Outcome& outcome = row.outcome;
        !is_prediction(outcome) && find_note(row, Note::Kind::assumptions) != nullptr) {
      notes.insert(
          fmt::format("{}: {}.", listed({"Imported", outcome.source}, " from "), outcome.note));
    }
  }
  std::vector<std::string> shown(notes.begin(), notes.end());
  if (shown.size() > kMostAssumptions) {
    shown.resize(kMostAssumptions);
    shown.emplace_back("The last section notes what was assumed of the other rows.");
  }
  return shown;
}

/// Such as those of a file and of its comparison.
std::size_t copied_rows(const Judged& judged) {
  if (judged.files.size() == 1) {
    return 0;
  }
  std::map<std::tuple<std::string, std::string, std::string, double>, const InputFile*> firsts;
  std::size_t copies = 0;
  for (const InputFile& input : judged.files) {
    for (const Row& row : judged.rows_of(input)) {
      if (const Figure figure = rate(row); figure && !is_prediction(row.outcome)) {
        const std::tuple run{identity(row.cell), row.outcome.date, row.outcome.host, *figure};
        copies += firsts.emplace(run, &input).first->second == &input ? 0U : 1U;
      }
    }
  }
  return copies;
}

}  // namespace

std::vector<std::string> caveats(const ReportData& results) {
  std::vector<std::string> said = assumptions(results);
  const auto say_of = [&](std::size_t rows, std::string_view what) {
    if (rows > 0) {
      said.push_back(fmt::format("{}: {}", counted(rows, "row"), what));
    }
  };
  const Judged& judged = results.judged();
  if (results.marks_fresh()) {
    say_of(
        rows_in(
            results.select([](const Entry& entry) { return entry.status == Status::measured; })),
        fmt::format(
            "measured in the latest run, and marked {}. The other figures are from earlier runs.",
            kFresh.sign));
  }
  say_of(rows_in(results.select(
             [](const Entry& entry) { return crossed_no_nic(*entry.rows.front()); })),
         "the traffic stayed inside one machine, on loopback or a virtual device, and crossed no "
         "NIC.");
  say_of(rows_in(results.select(&Entry::is_on_unknown_hardware)),
         "the platform is generic, a guess at any machine, and so is whatever is predicted for it. "
         "The command calibrate fits a platform to the rows.");
  if (!judged.was_simulated && !judged.predictions.empty()) {
    say_of(rows_in(results.select([](const Entry& entry) {
             return entry.measured(rate) && entry.predictions.empty();
           })),
           "none of the files' predictions has the same settings, so there is no verdict. Without "
           "the predicted files, they would be simulated.");
  }
  say_of(copied_rows(judged), "another of the files has the same run, which so counts twice.");
  std::size_t outliers = 0;
  for (const Entry* entry : results.all()) {
    outliers += entry->rows.size() - entry->usual_rows.size();
  }
  say_of(outliers, "far from the cell's other repeats, and left out of its mean.");
  return said;
}

}  // namespace wiretwin::reporting
