// Writes rows: CSV and JSON Lines for programs, a table for people.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "model/row.h"

namespace wiretwin {

enum class Format { table, csv, jsonl };
inline constexpr auto kFormatNames = std::to_array<std::string_view>({"table", "csv", "jsonl"});

std::string format_rows(std::span<const Row> rows, Format format, bool with_csv_header = true);

/// The settings that vary and the main figures, under a heading of the settings that do not.
std::string format_table(std::span<const Row> rows);

}  // namespace wiretwin
