// What a reader sees first: what was tested, and the headline figures with what qualifies them.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "analysis/report/render/words.h"
#include "analysis/report/sections/sections.h"

namespace wiretwin::reporting {
namespace {

constexpr std::size_t kMostFilesNamed = 4;

/// It names no platform that is only a default or a guess.
std::string usual_title(const ReportData& results, const std::set<std::string>& platforms) {
  if (platforms.size() > 1) {
    return "Performance of " + counted(platforms.size(), "platform");
  }
  const bool is_known = std::ranges::any_of(results.all(), [](const Entry* entry) {
    return entry->setup->is_stated("platform") && !entry->is_on_unknown_hardware();
  });
  return is_known ? "Performance of " + *platforms.begin() : "Performance report";
}

std::string assumed_unless_stated(const ReportData& results, std::string_view setting) {
  return is_default(results, setting) ? " (the default)" : "";
}

std::string link_in_words(const ReportData& results) {
  const auto has_none = [](const Entry* entry) {
    return !entry->setup->is_stated("link_gbps") && crossed_no_nic(*entry->rows.front());
  };
  if (std::ranges::all_of(results.all(), has_none)) {
    return "none; inside one machine";
  }
  return values_in_words(results, "link_gbps") + " Gb/s" +
         assumed_unless_stated(results, "link_gbps");
}

std::vector<std::pair<std::string, std::string>> facts_of(const ReportData& results) {
  std::vector<std::string> files;
  for (const InputFile& file : results.judged().files) {
    files.push_back(file.path == "-" ? "standard input"
                                     : std::filesystem::path(file.path).filename().string());
  }
  if (files.size() > kMostFilesNamed) {
    files[kMostFilesNamed - 1] = fmt::format("and {} more", files.size() - kMostFilesNamed + 1);
    files.resize(kMostFilesNamed);
  }
  const std::string dates = values_in_words(results, "date");
  const std::string hosts = values_in_words(results, "host");
  return {{"Machine", values_in_words(results, "platform") +
                          assumed_unless_stated(results, "platform") +
                          (hosts.empty() ? "" : ", on " + hosts)},
          {"Link", link_in_words(results)},
          {"Software", values_in_words(results, "software")},
          {files.size() > 1 ? "Files" : "File", listed(files)},
          {"Dates", dates.empty() ? "not in the rows" : dates}};
}

/// `where` names the platform, if there are several.
Headline rate_headline(const Entry& best, const std::string& where) {
  const std::string_view searched = allowed_loss(*best.rows.front());
  std::string what = best.cell().is_collective() ? "best bus bandwidth" : "best case";
  if (!searched.empty()) {
    what = searched == "0" ? "the highest rate without loss"
                           : fmt::format("the highest rate with at most {}% loss", searched);
  }
  const Figure loss = best.own(metric_of(&Outcome::loss_pct));
  return {fmt::format("{} {}", number(best.own(rate)), rate_unit(best.cell())),
          fmt::format("{}{}, {}, {}", best.kind, where, what, status_name(best.status)),
          loss > 0 ? fmt::format("while losing {}% of its packets", number(loss)) : "",
          best.is_predicted()};
}

/// The quickest step of a decode, which is the one that a reader waits for.
std::optional<Headline> llm_headline(const ReportData& results) {
  const Metric tokens = metric_of(&Outcome::tokens_per_s);
  const EntryGroup steps =
      results.select([&](const Entry& entry) { return entry.own(tokens).has_value(); });
  if (steps.empty()) {
    return std::nullopt;
  }
  const Entry& best = *std::ranges::max(steps, {}, [&](const Entry* entry) {
    return std::pair(-entry->cell().llm_tokens, entry->own(tokens));
  });
  return Headline{number(best.own(tokens)) + " tokens/s",
                  fmt::format("LLM step of {} on {}, best case, {}",
                              counted(static_cast<std::size_t>(best.cell().llm_tokens), "token"),
                              counted(static_cast<std::size_t>(best.cell().ranks), "rank"),
                              status_name(best.status)),
                  best.is_predicted() ? "without the server's own overhead" : "",
                  best.is_predicted()};
}

}  // namespace

Document front_page(const ReportData& results, const std::string& title) {
  std::map<Status, std::size_t> statuses;
  std::set<std::string> platforms;
  for (const Row& row : results.rows()) {
    ++statuses[row.outcome.status.value_or(Status::pending)];
    platforms.insert(row.cell.platform);
  }
  std::vector<std::string> counts;
  counts.reserve(statuses.size());
  for (const auto& [status, count] : statuses) {
    counts.push_back(fmt::format("{} {}", count, status_name(status)));
  }
  Document document{.title = title.empty() ? usual_title(results, platforms) : title,
                    .facts = facts_of(results),
                    .subtitle = fmt::format("From {}: {}. A cell is one combination of settings. A "
                                            "figure marked ≈ is predicted, not measured.",
                                            counted(results.rows().size(), "row"), listed(counts))};
  for (const Entry* best : best_of_each(by_kind(results.all()))) {
    if (best->own(rate) && !best->is_impossible()) {
      document.headlines.push_back(
          rate_headline(*best, platforms.size() > 1 ? " on " + best->cell().platform : ""));
    }
  }
  for (const std::optional<Headline>& headline :
       {llm_headline(results), accuracy_headline(results)}) {
    if (headline) {
      document.headlines.push_back(*headline);
    }
  }
  return document;
}

}  // namespace wiretwin::reporting
