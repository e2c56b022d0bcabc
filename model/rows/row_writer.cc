#include "model/rows/row_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "model/base/text.h"
#include "model/rows/record.h"
#include "model/scenario/variable.h"

namespace wiretwin {
namespace {

/// The columns of a set of rows, in order: version, settings, overridden values, outcome,
/// judgement, diagnosis, unknown ones.
class Layout {
 public:
  explicit Layout(std::span<const Row> rows) : overridden_(overridden_in(rows)) {
    if (std::ranges::any_of(rows, [](const Row& row) { return row.diagnosis.has_value(); })) {
      diagnosis_ = diagnosis_columns();
    }
    if (std::ranges::any_of(rows,
                            [](const Row& row) { return row.judgement.verdict.has_value(); })) {
      judgement_ = judgement_columns();
    }
    // Names that a reader takes for the same share a column.
    for (const Row& row : rows) {
      for (const ExtraColumn& extra : row.extras) {
        if (extra_places_.emplace(canonical_name(extra.name), extra_names_.size()).second) {
          extra_names_.push_back(extra.name);
        }
      }
    }
  }

  std::vector<ExtraColumn> fields(const Row& row) const {
    std::vector<ExtraColumn> all{
        {std::string(kSchemaColumn), std::to_string(kSchemaVersion), true}};
    const auto add = [&](const auto& column, const Value& value) {
      const bool is_json = column.domain.is_numeric() || column.domain.kind == Domain::Kind::flag;
      all.push_back({std::string(column.name), to_text(value), is_json});
    };
    for (const Setting& setting : settings()) {
      add(setting, setting.read(row.cell));
    }
    for (const Variable* variable : overridden_) {
      add(*variable, variable->read(row.cell));
    }
    for (const auto& column : outcome_columns()) {
      add(column, column.get(row.outcome));
    }
    for (const auto& column : judgement_) {
      add(column, column.get(row.judgement));
    }
    for (const auto& column : diagnosis_) {
      add(column, row.diagnosis ? column.get(*row.diagnosis) : Value{});
    }
    const std::size_t first_extra = all.size();
    for (const std::string& name : extra_names_) {
      all.push_back({name});
    }
    for (const ExtraColumn& extra : row.extras) {
      ExtraColumn& field = all[first_extra + extra_places_.at(canonical_name(extra.name))];
      field.text = extra.text;
      field.is_json = extra.is_json;
    }
    return all;
  }

 private:
  std::vector<const Variable*> overridden_;
  std::span<const Field<Judgement>> judgement_;
  std::span<const Field<Diagnosis>> diagnosis_;
  std::vector<std::string> extra_names_;
  std::map<std::string, std::size_t> extra_places_;  ///< In `extra_names_`, by canonical name.
};

template <class Encode>
std::string joined(const std::vector<ExtraColumn>& fields, Encode encode) {
  std::vector<std::string> parts(fields.size());
  std::ranges::transform(fields, parts.begin(), encode);
  return fmt::to_string(fmt::join(parts, ","));
}

std::string csv_header(const std::vector<ExtraColumn>& fields) {
  return joined(fields, [](auto& field) { return csv_field(field.name); }) + "\n";
}

std::string json_member(const ExtraColumn& field) {
  if (field.text.empty()) {
    return json_string(field.name) + ":null";
  }
  return json_string(field.name) + ":" + (field.is_json ? field.text : json_string(field.text));
}

}  // namespace

std::vector<const Variable*> overridden_in(std::span<const Row> rows) {
  std::set<std::string_view> names;
  for (const Row& row : rows) {
    for (const auto& [name, value] : row.cell.overrides) {
      names.insert(name);
    }
  }
  std::vector<const Variable*> variables(names.size());
  std::ranges::transform(names, variables.begin(), find_variable);
  return variables;
}

std::string format_rows(std::span<const Row> rows, Format format, bool with_csv_header) {
  if (format == Format::table) {
    return format_table(rows);
  }
  const Layout layout(rows);
  std::string text = format == Format::csv && with_csv_header ? csv_header(layout.fields({})) : "";
  for (const Row& row : rows) {
    text += format_record(layout.fields(row), format, false);
  }
  return text;
}

std::string format_record(const std::vector<ExtraColumn>& fields, Format format,
                          bool with_csv_header) {
  if (format != Format::csv) {
    return "{" + joined(fields, json_member) + "}\n";
  }
  return (with_csv_header ? csv_header(fields) : "") +
         joined(fields, [](auto& field) { return csv_field(field.text); }) + "\n";
}

}  // namespace wiretwin
