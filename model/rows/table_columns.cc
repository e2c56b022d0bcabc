#include "model/rows/table_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "model/base/text.h"
#include "model/scenario/variable.h"
#include "model/workload/collective.h"

namespace wiretwin {
namespace {

std::string for_reading(std::string_view name, const Value& value) {
  const auto* const number = std::get_if<double>(&value);
  if (number == nullptr) {
    return to_text(value);
  }
  if (name.ends_with("_pct")) {
    if (std::abs(*number) < 0.05) {
      return "0.0";
    }
    return name == "error_pct" || name == "change_pct" ? fmt::format("{:+.1f}", *number)
                                                       : fmt::format("{:.1f}", *number);
  }
  if (name == "pps" || name == "rep" || name == "round" || name.starts_with("drops_") ||
      name.starts_with("peak_") || name == "flow_bytes" || name.ends_with("packets") ||
      name.ends_with("retries") || name == "pause_frames") {
    return fmt::format("{:.0f}", *number);
  }
  if (*number > 0 && *number < 1) {
    return fmt::format("{:.3g}", *number);
  }
  return fmt::format("{:.{}f}", *number, name.ends_with("_us") && *number >= 10 ? 1 : 2);
}

/// A collective's size over its time, as nccl-tests prints it.
std::string bus_gigabytes(const Row& row, const Figure& gbps) {
  return gbps && row.cell.is_collective() && !row.cell.is_llm_step()
             ? for_reading("", *gbps * bus_factor(row.cell.collective, row.cell.ranks) / 8)
             : "";
}

std::string predicted_interval(const Row& row) {
  const Judgement& judged = row.judgement;
  const auto text = [](std::string_view unit, const Figure& low, const Figure& high) {
    return low && high ? for_reading(unit, *low) + "-" + for_reading(unit, *high) : "";
  };
  if (basis_of(row) == Basis::latency) {
    return text("_us", judged.predicted_latency_p50_us_low, judged.predicted_latency_p50_us_high);
  }
  return row.cell.is_collective()
             ? text("_us", judged.predicted_time_us_low, judged.predicted_time_us_high)
             : text("", judged.predicted_gbps_low, judged.predicted_gbps_high);
}

std::string baseline_time(const Row& row) {
  const double gbps = row.judgement.baseline_gbps.value_or(0);
  return gbps > 0 && row.cell.is_collective()
             ? for_reading("_us", row.cell.payload.bits() / 1e3 / gbps)
             : "";
}

std::string place_of_most_drops(const Row& row) {
  constexpr auto kPlaces = std::to_array<std::string_view>(
      {"", "sender", "switch", "nic", "ring", "socket", "elsewhere"});
  return std::string(kPlaces.at(static_cast<std::size_t>(drop_place_of(row.outcome))));
}

constexpr auto kDerivedColumns = std::to_array<DerivedColumn>({
    {"busbw_GB/s", "A collective's bus bandwidth in GB/s, as nccl-tests prints it",
     [](const Row& row) { return bus_gigabytes(row, rate_of(row)); }},
    {"baseline_GB/s", "The same for the baseline",
     [](const Row& row) { return bus_gigabytes(row, row.judgement.baseline_gbps); }},
    {"baseline_time_us", "The baseline's time for a collective", baseline_time},
    {"interval", "The 90% interval of the predicted figure", predicted_interval},
    {"lost_at", "Where most of the lost packets were dropped", place_of_most_drops,
     TextColumn::Holds::words},
});

Tone tone_of_status(const Row& row) { return row.outcome.has_failed() ? Tone::bad : Tone::plain; }

Tone tone_of_verdict(const Row& row) {
  constexpr std::array kByVerdict{Tone::good, Tone::bad, Tone::doubtful, Tone::bad, Tone::plain};
  return kByVerdict.at(
      static_cast<std::size_t>(row.judgement.verdict.value_or(Verdict::unchecked)));
}

struct ColumnReader {
  std::string_view name;
  TextColumn::Holds holds{};
  std::function<std::string(const Row&)> text_of;
};

TextColumn::Holds holding(const Domain& domain) {
  return domain.is_numeric() ? TextColumn::Holds::numbers : TextColumn::Holds::words;
}

template <class Part, class PartOf>
void add_readers(std::vector<ColumnReader>& readers, std::span<const Field<Part>> fields,
                 PartOf part_of) {
  for (const Field<Part>& field : fields) {
    readers.push_back({field.name, holding(field.domain), [&field, part_of](const Row& row) {
                         return for_reading(field.name, field.get(std::invoke(part_of, row)));
                       }});
  }
}

ColumnReader reader_of(const Variable& variable) {
  return {variable.name, holding(variable.domain),
          [&variable](const Row& row) { return to_text(variable.read(row.cell)); }};
}

ColumnReader reader_named(std::span<const Row> rows, std::string_view name) {
  if (const Variable* const variable = find_variable(canonical_name(name))) {
    return reader_of(*variable);
  }
  std::vector<ColumnReader> readers;
  add_readers(readers, outcome_columns(), &Row::outcome);
  add_readers(readers, judgement_columns(), &Row::judgement);
  add_readers(readers, diagnosis_columns(),
              [](const Row& row) { return row.diagnosis.value_or(Diagnosis{}); });
  for (const DerivedColumn& derived : kDerivedColumns) {
    readers.push_back({derived.name, derived.holds, derived.text_of});
  }
  for (const Setting& setting : settings()) {
    readers.push_back(reader_of(variable_named(setting.name)));
  }
  const bool is_own = find_named(readers, name) != nullptr;
  for (const Row& row : is_own ? rows.first(0) : rows) {
    for (const ExtraColumn& extra : row.extras) {
      if (find_named(readers, extra.name) == nullptr) {
        readers.push_back({extra.name, TextColumn::Holds::words, [&extra](const Row& any) {
                             const ExtraColumn* const own = find_named(any.extras, extra.name);
                             return own == nullptr ? "" : own->text;
                           }});
      }
    }
  }
  return readers[column_named(name, names_in(readers))];
}

}  // namespace

std::span<const DerivedColumn> derived_columns() { return kDerivedColumns; }

TextColumn column_of(std::span<const Row> rows, std::string_view name) {
  const ColumnReader reader = reader_named(rows, name);
  TextColumn column{printable(reader.name), reader.holds};
  for (const Row& row : rows) {
    column.add(reader.text_of(row));
    if (reader.name == "status" || reader.name == "verdict") {
      column.tones.push_back(reader.name == "status" ? tone_of_status(row) : tone_of_verdict(row));
    }
  }
  return column;
}

}  // namespace wiretwin
