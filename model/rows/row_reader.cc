#include "model/rows/row_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "model/base/text.h"
#include "model/rows/record.h"
#include "model/scenario/variable.h"

namespace wiretwin {
namespace {

/// JSON Lines could name new ones in every row, and each would widen all the rows written.
constexpr std::size_t kMostUnknownColumns = 512;

std::string extension_of(const TextFile& file) {
  return lower_case(std::filesystem::path(file.name).extension().string());
}

/// An array counts, so that its refusal can name it.
bool is_json(const TextFile& file) {
  std::string_view text = trimmed(file.text);
  if (text.starts_with('[')) {
    return trimmed(text.substr(1)).starts_with('{');
  }
  if (text.starts_with('{')) {
    return true;
  }
  while (text.starts_with('#') || text.starts_with("//")) {
    text = trimmed(text.substr(std::min(text.find('\n'), text.size())));
  }
  return text.starts_with("{\"");
}

/// The domain of one of wiretwin's columns, or null.
const Domain* domain_of(const std::string& name) {
  if (const Variable* variable = find_variable(name)) {
    return &variable->domain;
  }
  if (const auto* column = find_named(diagnosis_columns(), name)) {
    return &column->domain;
  }
  if (const auto* column = find_named(outcome_columns(), name)) {
    return &column->domain;
  }
  const auto* column = find_named(judgement_columns(), name);
  return column != nullptr ? &column->domain : nullptr;
}

bool is_column(std::string_view name) { return domain_of(canonical_name(name)) != nullptr; }

/// How R, spreadsheets and people write a missing figure.
bool means_unknown(std::string_view text) {
  const std::string word = lower_case(text);
  return word == "na" || word == "n/a" || word == "#n/a" || word == "-";
}

class RowBuilder {
 public:
  /// A vector that grows holds its rows twice for a moment.
  explicit RowBuilder(const TextFile& file) {
    results_.rows.reserve(static_cast<std::size_t>(
        std::min<Count>(std::ranges::count(file.text, '\n') + 1, kCellLimit)));
  }

  void add(const Record& record) {
    if (std::ssize(results_.rows) == kCellLimit) {
      throw InputError(record.where, fmt::format("more than the limit of {} rows", kCellLimit));
    }
    Row row;
    bool has_column = false;
    located(record.where, [&] {
      for (std::size_t i = 0; i < record.fields.size(); ++i) {
        has_column |= take(record.fields[i], i, record.where, row);
      }
    });
    if (!has_column) {
      throw InputError(record.where, "no known column; expected some such as transport and gbps");
    }
    if (unknown_names_.size() > kMostUnknownColumns) {
      throw InputError(record.where, fmt::format("more than the limit of {} unknown columns",
                                                 kMostUnknownColumns));
    }
    row.notes = read_notes(row.outcome.note);
    results_.rows.push_back(std::move(row));
    results_.places.push_back(record.where);
  }

  ResultsFile finish(const TextFile& file) {
    if (results_.rows.empty()) {
      throw InputError({file.name}, "the file has no rows");
    }
    if (const auto& doubt = has_decimal_commas_ ? doubtful_point_ : doubtful_comma_) {
      throw InputError(*doubt);
    }
    for (const std::string& name : unknown_names_) {
      const auto near = nearest_name(name, names_in(settings()));
      if (near && !known_names_.contains(std::string(*near))) {
        results_.warnings.push_back(
            fmt::format("{}: column {} is not a setting, so it is only carried along; did you "
                        "mean '{}'?",
                        file.name, in_quotes(name), *near));
      }
    }
    if (results_.warnings.empty() && !unknown_names_.empty() &&
        !known_names_.contains("payload_bytes")) {
      results_.warnings.push_back(fmt::format(
          "{}: no payload_bytes column, so the default size is used; {} is only carried along",
          file.name, in_quotes(fmt::to_string(fmt::join(unknown_names_, ", ")))));
    }
    return std::move(results_);
  }

 private:
  /// Returns whether the field is one of wiretwin's columns.
  bool take(const ExtraColumn& field, std::size_t index, const Location& where, Row& row) {
    const std::string name = canonical_name(field.name);
    const std::string_view text = trimmed(field.text);
    if (name == kSchemaColumn) {
      check_version(text);
      return false;
    }
    const Domain* const domain = domain_of(name);
    if (domain == nullptr) {
      keep_extra(field, index, row);
      return false;
    }
    known_names_.insert(name);
    if (text.empty() ||
        (domain->is_numeric() && find_variable(name) == nullptr && means_unknown(text))) {
      return true;
    }
    const bool may_be_decimal =
        domain->kind == Domain::Kind::real || (domain->is_numeric() && !looks_like_thousands(text));
    const Value value = domain->parse(
        name, may_be_decimal ? with_decimal_point(name, text, where) : std::string(text));
    if (const Variable* variable = find_variable(name)) {
      variable->write(row.cell, value);
    } else if (const auto* column = find_named(outcome_columns(), name)) {
      column->put(row.outcome, domain->kind == Domain::Kind::text ? Value{field.text} : value);
    } else if (const auto* judged = find_named(judgement_columns(), name)) {
      judged->put(row.judgement, value);
    } else if (const auto* diagnosed = find_named(diagnosis_columns(), name)) {
      diagnosed->put(row.diagnosis ? *row.diagnosis : row.diagnosis.emplace(), value);
    }
    return true;
  }

  void keep_extra(const ExtraColumn& field, std::size_t index, Row& row) {
    if (const std::string name(trimmed(field.name)); !name.empty()) {
      unknown_names_.insert(name);
      row.extras.push_back({name, field.text, field.is_json});
    } else if (!field.text.empty()) {
      row.extras.push_back({fmt::format("column_{}", index + 1), field.text, field.is_json});
    }
  }

  static void check_version(std::string_view text) {
    if (text.empty()) {
      return;
    }
    const std::string name(kSchemaColumn);
    if (std::get<double>(Domain::whole(1, 1e9).parse(name, text)) > kSchemaVersion) {
      throw SettingError(name, fmt::format("{} is not known; this wiretwin reads version {}",
                                           in_quotes(text), kSchemaVersion));
    }
  }

  /// `98,8` is a decimal. `1,011` is one only if the file has others that leave no doubt, and
  /// then it is `1.011` that may mean a thousand.
  std::string with_decimal_point(const std::string& name, std::string_view text,
                                 const Location& where) {
    std::string number(text);
    const bool has_comma = has_one_comma(text);
    if (!looks_like_thousands(text)) {
      has_decimal_commas_ |= has_comma;
    } else if (auto& doubt = has_comma ? doubtful_comma_ : doubtful_point_; !doubt) {
      doubt = fmt::format(
          "{}: {}: {} is ambiguous: write every decimal with a point, and no thousands separator",
          where.text(), name, in_quotes(text));
    }
    if (has_comma) {
      std::ranges::replace(number, ',', '.');
    }
    return number;
  }

  ResultsFile results_;
  std::set<std::string> known_names_;
  std::set<std::string> unknown_names_;
  bool has_decimal_commas_ = false;
  std::optional<std::string> doubtful_comma_;
  std::optional<std::string> doubtful_point_;
};

}  // namespace

bool is_results_file(const TextFile& file) {
  const std::string extension = extension_of(file);
  if (extension == ".yaml" || extension == ".yml") {
    return false;
  }
  return extension == ".csv" || extension == ".tsv" || extension == ".jsonl" || is_json(file) ||
         has_csv_header(file, is_column);
}

ResultsFile read_results(const TextFile& file) {
  RowBuilder builder(file);
  const RecordSink sink = [&](const Record& record) { builder.add(record); };
  if (is_json(file) || extension_of(file) == ".jsonl") {
    read_json_lines(file, sink);
  } else if (!trimmed(file.text).empty()) {
    read_csv(file, is_column, sink);
  }
  return builder.finish(file);
}

}  // namespace wiretwin
