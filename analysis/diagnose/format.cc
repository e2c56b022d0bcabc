#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "analysis/compare.h"
#include "analysis/diagnose/diagnose.h"
#include "analysis/diagnose/evidence.h"
#include "analysis/print_outs.h"
#include "analysis/verdict.h"
#include "model/base/text.h"
#include "model/base/wrap.h"
#include "model/scenario/settings.h"

namespace wiretwin {
namespace {

constexpr std::size_t kWidestProse = 100;
constexpr std::size_t kMostCellsListed = 8;

std::size_t prose_width(std::size_t terminal) {
  return terminal > 0 ? std::min(terminal, kWidestProse) : kWidestProse;
}

/// Its place among the rows, with its kind and size or its traffic file.
std::string cell_name(std::span<const Row> rows, std::size_t index) {
  const Cell& cell = rows[index].cell;
  if (cell.has_traffic_file()) {
    return fmt::format("{} ({})", index + 1, cell.traffic);
  }
  const Setting& kind = setting_named(cell.is_collective() ? "collective" : "transport");
  return fmt::format("{} ({}, {})", index + 1, to_text(kind.read(cell)),
                     diagnosing::size_in_words(cell.payload));
}

/// The rows that have one cause, or one remark.
struct CauseGroup {
  const Diagnosis* fullest = nullptr;
  std::size_t its_row = 0;
  std::vector<std::size_t> rows;
};

std::string format_group(std::span<const Row> rows, const CauseGroup& group, std::size_t width) {
  const Diagnosis& diagnosis = *group.fullest;
  std::string cells;
  for (const std::size_t index : group.rows | std::views::take(kMostCellsListed)) {
    cells += (cells.empty() ? "" : ", ") + cell_name(rows, index);
  }
  if (group.rows.size() > kMostCellsListed) {
    cells += fmt::format(" and {} more", group.rows.size() - kMostCellsListed);
  }
  const bool are_many = group.rows.size() > 1;
  const std::string prefix = are_many ? fmt::format("Row {}: ", group.its_row + 1) : "";
  const auto labelled = [&](std::string_view label, std::string_view text,
                            Wording wording = Wording::prose) {
    return text.empty() ? ""
                        : hanging(fmt::format("  {:<10}", label), printable(text),
                                  wording == Wording::prose ? prose_width(width) : width, wording);
  };
  return "\n" + labelled(are_many ? "Rows" : "Row", cells) + labelled("Cause", diagnosis.cause) +
         labelled("Evidence", prefix + diagnosis.evidence) +
         labelled("Confirm", diagnosis.confirm, wording_of(diagnosis.confirm)) +
         labelled("Fix", diagnosis.fix) + labelled("Also fits", diagnosis.other_causes);
}

std::string first_sentences(const std::string& text, int count) {
  std::size_t end = 0;
  for (; count > 0 && end != std::string::npos; --count) {
    end = text.find(". ", end + 1);
  }
  const std::string sentences = text.substr(0, end);
  return sentences.ends_with('.') ? sentences : sentences + '.';
}

std::string answer_on_health(std::span<const Row> rows, std::span<const CauseGroup> groups) {
  const auto verdict_of = [](const Row& row) { return row.judgement.verdict; };
  const auto healthy = std::ranges::count(rows, Verdict::ok, verdict_of);
  if (healthy == 0) {
    return fmt::format("Unchecked: {}.", rows.back().judgement.reason);
  }
  const auto is_dip = [](const Row& row) { return row.judgement.reason.starts_with(kDip); };
  const auto told = std::ranges::find_if(groups, [&](const CauseGroup& group) {
    const Row& row = rows[group.its_row];
    return is_print_out(row) && row.judgement.verdict == Verdict::ok && !is_dip(row);
  });
  std::string lead = "Healthy";
  if (std::ranges::any_of(rows, is_dip)) {
    lead += ", but for a dip";
  } else if (healthy < std::ssize(rows)) {
    lead += fmt::format(", as far as {} of {} rows could be checked", healthy, rows.size());
  }
  return told != groups.end()
             ? fmt::format("{}. {}", lead, first_sentences(told->fullest->evidence, 2))
             : lead + ": no figure is far from the model's.";
}

/// `groups` has the causes first.
std::string answer_for(std::span<const Row> rows, std::span<const CauseGroup> groups) {
  if (!groups.empty() && !groups.front().fullest->cause.empty()) {
    const Diagnosis& first = *groups.front().fullest;
    const bool is_unknown = first.cause.starts_with("none fits");
    const bool has_others = std::ranges::any_of(groups, [&](const CauseGroup& group) {
      return !group.fullest->cause.empty() && group.fullest->cause != first.cause;
    });
    return fmt::format("At fault{}{}. {}{}", is_unknown ? ", but no known cause fits" : ": ",
                       is_unknown ? "" : first.cause, first_sentences(first.evidence, 1),
                       has_others ? " Other rows have other causes." : "");
  }
  const auto odd = std::ranges::find_if(rows, is_finding);
  if (odd != rows.end()) {
    return "In doubt. " + first_sentences(odd->diagnosis.value_or(Diagnosis{}).evidence, 2);
  }
  return answer_on_health(rows, groups);
}

}  // namespace

std::string format_diagnoses(std::span<const Row> rows, std::size_t width) {
  std::vector<CauseGroup> groups;
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::optional<Diagnosis>& diagnosis = rows[i].diagnosis;
    if (!diagnosis || diagnosis->evidence.empty()) {
      continue;
    }
    // Each failure has an error of its own to show, and each healthy run its set-up.
    const bool is_own =
        rows[i].outcome.has_failed() || (is_print_out(rows[i]) && diagnosis->fix.empty());
    const std::string key =
        diagnosis->cause + '\n' + diagnosis->fix + '\n' + (is_own ? diagnosis->evidence : "");
    const auto [place, fresh] = places.emplace(key, groups.size());
    if (fresh) {
      groups.push_back({&*diagnosis, i});
    }
    CauseGroup& group = groups[place->second];
    group.rows.push_back(i);
    // A print-out's sweep is diagnosed at its largest size, or a latency's smallest.
    const Row& best = rows[group.its_row];
    if (is_print_out(rows[i]) && has_cause(rows[i]) && rows[i].cell.payload != best.cell.payload
            ? (rows[i].cell.payload > best.cell.payload) == (basis_of(best) == Basis::rate)
            : diagnosis->evidence.size() > group.fullest->evidence.size()) {
      group.fullest = &*diagnosis;
      group.its_row = i;
    }
  }
  std::ranges::stable_sort(groups, {},
                           [](const CauseGroup& group) { return group.fullest->cause.empty(); });
  const std::string answer = rows.empty() ? "" : answer_for(rows, groups);
  std::string text = answer.empty() ? "" : hanging("", printable(answer), prose_width(width));
  for (const CauseGroup& group : groups) {
    const bool adds_nothing =
        group.fullest->fix.empty() && answer.find(group.fullest->evidence) != std::string::npos;
    text += adds_nothing ? "" : format_group(rows, group, width);
  }
  return text;
}

}  // namespace wiretwin
