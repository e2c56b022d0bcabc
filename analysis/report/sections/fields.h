// What the sections share: how an entry appears in a table, and what to keep when there is too
// much.
#pragma once

#include <string>
#include <vector>

#include "analysis/report/data/results.h"
#include "analysis/report/render/document.h"

namespace wiretwin::reporting {

/// The footnote that explains a row of the entry that failed or bears a mark; else 0.
std::size_t status_footnote(const Entry& entry, const Row& row, Footnotes& footnotes);
Text status_field(const Entry& entry, Footnotes& footnotes);
/// The measurement, or failing that the prediction.
Text figure_field(const Entry& entry, const Metric& metric);
/// The predicted rate, and its interval.
Text prediction_field(const Entry& entry);
/// What is judged in place of a rate: a collective's time, or a latency.
Figure judged_time(const Row& row);
/// Its prediction, and that one's interval.
Text time_prediction_field(const Entry& entry);

/// Streams speak Gb/s and collectives GB/s, so a table of both names the unit in each field.
class RateColumn {
 public:
  explicit RateColumn(const EntryGroup& entries);

  /// Such as `Measured (Gb/s)`.
  std::string heading(std::string_view name) const;
  Text field(Text text, const Entry& entry) const;

 private:
  std::string_view unit_;  ///< Empty if they differ.
};

/// Of each of the rows, if they differ.
Text verdict_field(const std::vector<const Row*>& rows);
Text error_field(const Row& row);
/// The entry's kind, above its settings.
Text name_field(const Entry& entry);

/// A line for each entry: its name, status and rate, then those figures.
ReportTable table_of(std::string caption, const EntryGroup& entries,
                     const std::vector<std::pair<std::string, Figure Outcome::*>>& figures,
                     Footnotes& footnotes);

/// Of one cell's entries, the one to show: the most recently measured, else a prediction.
const Entry& preferred(const EntryGroup& entries);

/// Keeps at most `limit` groups, the largest of each kind first, in their order. Returns a remark
/// on those left out, each of which is a `noun`.
std::string keep_largest(std::vector<EntryGroup>& groups, std::size_t limit, std::string_view noun);

/// Empty if nothing is left out.
std::string left_out(std::size_t count, std::string_view noun);

/// Keeps at most `limit` items, evenly spaced from the first to the last. Returns how many went.
template <class T>
std::size_t thin_out(std::vector<T>& items, std::size_t limit) {
  const std::size_t size = items.size();
  if (size <= limit) {
    return 0;
  }
  for (std::size_t i = 1; i < limit; ++i) {
    items[i] = items[i * (size - 1) / (limit - 1)];
  }
  items.resize(limit);
  return size - limit;
}

}  // namespace wiretwin::reporting
