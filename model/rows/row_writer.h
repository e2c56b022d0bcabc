// Writes rows: CSV and JSON Lines for programs, a table for people.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "model/rows/row.h"
#include "model/rows/text_table.h"
#include "model/scenario/variable.h"

namespace wiretwin {

enum class Format { table, csv, jsonl };
inline constexpr auto kFormatNames = std::to_array<std::string_view>({"table", "csv", "jsonl"});

/// The platform's and profile's values that any of the rows overrides, by name.
std::vector<const Variable*> overridden_in(std::span<const Row> rows);

std::string format_rows(std::span<const Row> rows, Format format, bool with_csv_header = true);
/// Any named texts, as a line of CSV or JSON Lines.
std::string format_record(const std::vector<ExtraColumn>& fields, Format format,
                          bool with_csv_header);

/// The settings that vary and the main figures, under a heading of the settings that do not.
std::string format_table(std::span<const Row> rows);
/// Throws InputError if the style names a column that there is not.
std::string format_styled_table(std::span<const Row> rows, const TableStyle& style);

}  // namespace wiretwin
