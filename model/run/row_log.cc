#include "model/run/row_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

#include "model/scenario/settings.h"

namespace wiretwin {
namespace {

/// FNV-1a, because `std::hash` may differ between builds. The letter keeps spreadsheets from
/// taking it for a number.
std::string id_of(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : text) {
    hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  }
  return fmt::format("c{:016x}", hash);
}

/// Only stated settings, so that a later release's new ones change no id.
std::string request_of(const Setup& setup) {
  std::string request = fmt::format("rep={}", setup.rep);
  for (const Setting& setting : settings()) {
    if (setup.is_stated(setting.name)) {
      request += fmt::format("\n{}={}", setting.name, to_text(setting.get(setup.cell)));
    }
  }
  return request;
}

}  // namespace

RowLog::RowLog(const Plan& plan, const Output& output, Format format, const std::string& variant)
    : output_(output), format_(format), rows_(plan.rows.size()) {
  std::map<std::string, int> times_seen;
  for (std::size_t i = 0; i < plan.rows.size(); ++i) {
    const std::string request = request_of(plan.setups[i]);
    ids_.push_back(id_of(fmt::format("{}\n{}\n{}", request, times_seen[request]++, variant)));
    for (const ExtraColumn& extra : plan.rows[i].extras) {
      if (find_named(blank_extras_, extra.name) == nullptr) {
        blank_extras_.push_back({extra.name});
      }
    }
  }
}

void RowLog::resume(std::vector<Row> earlier) {
  std::map<std::string_view, std::size_t> index_of;
  for (std::size_t i = 0; i < ids_.size(); ++i) {
    index_of[ids_[i]] = i;
  }
  for (Row& row : earlier) {
    const auto found = index_of.find(row.outcome.cell_id);
    if (found == index_of.end() || rows_[found->second]) {
      others_.push_back(std::move(row));
    } else {
      rows_[found->second] = std::move(row);
    }
  }
}

void RowLog::keep_others(std::vector<Row> earlier) {
  const std::set<std::string_view> own(ids_.begin(), ids_.end());
  std::erase_if(earlier, [&](const Row& row) {
    return row.outcome.cell_id.empty() || own.contains(row.outcome.cell_id);
  });
  others_ = std::move(earlier);
}

bool RowLog::is_done(std::size_t index) const {
  const std::optional<Row>& row = rows_[index];
  return row && row->outcome.status == Status::measured &&
         (!needs_check_ || row->outcome.corrupt_packets || row->outcome.wrong_values);
}

std::vector<Row> RowLog::rows() const {
  std::vector<Row> all = others_;
  for (const std::optional<Row>& row : rows_) {
    if (row) {
      all.push_back(*row);
    }
  }
  return all;
}

void RowLog::add(std::span<const std::size_t> indices, std::span<const Row> rows) {
  std::vector<Row> added(rows.begin(), rows.end());
  for (std::size_t i = 0; i < added.size(); ++i) {
    Row& row = added[i];
    row.outcome.cell_id = ids_[indices[i]];
    // Every line of a stream must have the columns of its header.
    for (const ExtraColumn& extra : std::exchange(row.extras, blank_extras_)) {
      *std::ranges::find(row.extras, extra.name, &ExtraColumn::name) = extra;
    }
    rows_[indices[i]] = row;
  }
  if (output_.replaces()) {
    output_.write(format_ == Format::table ? format_styled_table(this->rows(), style_)
                                           : format_rows(this->rows(), format_));
  } else if (format_ != Format::table) {
    output_.write(format_rows(added, format_, !std::exchange(has_header_, true)));
  }
}

void RowLog::finish() const {
  if (!output_.replaces() && format_ == Format::table) {
    output_.write(format_styled_table(rows(), style_));
  }
}

}  // namespace wiretwin
