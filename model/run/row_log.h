// Keeps the rows of a long run safe as they come, and lets a later run take up the rest.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/base/files.h"
#include "model/rows/row_writer.h"
#include "model/run/plan.h"

namespace wiretwin {

/// A file is replaced whole after each row, so whatever ends the run, it holds only whole rows.
class RowLog {
 public:
  /// `variant` names whatever else decides a row, beside its cell.
  RowLog(const Plan& plan, const Output& output, Format format, const std::string& variant);

  /// Takes over an earlier run's rows. Those that were measured need not run again; those of
  /// other cells are kept.
  void resume(std::vector<Row> earlier);
  /// Keeps only the rows that `measure` wrote for other cells, as another shard does.
  void keep_others(std::vector<Row> earlier);
  /// Has the rows of streams run again whose data was not checked.
  void require_checked_payload() { needs_check_ = true; }
  void set_table_style(TableStyle style) { style_ = std::move(style); }
  bool is_done(std::size_t index) const;

  /// Throws HostError.
  void add(std::size_t index, const Row& row) { add({&index, 1}, {&row, 1}); }
  /// The same for rows that ended together, which are written at once.
  void add(std::span<const std::size_t> indices, std::span<const Row> rows);
  /// Writes what could not be written as it came: a table, to a terminal or a pipe.
  void finish() const;

  std::vector<Row> rows() const;

 private:
  const Output& output_;
  Format format_;
  TableStyle style_;
  std::vector<std::string> ids_;
  std::vector<ExtraColumn> blank_extras_;
  std::vector<std::optional<Row>> rows_;
  std::vector<Row> others_;
  bool needs_check_ = false;
  bool has_header_ = false;
};

}  // namespace wiretwin
