// Writes verdicts. JSON and JSON Lines have SuperBench's field names.
#pragma once

#include <string>

#include "analysis/rules/judge.h"

namespace wiretwin::rules {

enum class VerdictFormat { table, json, jsonl, csv, markdown };

/// As `--format` asks, or else by the output's extension. Throws InputError.
VerdictFormat verdict_format(const std::string& asked, const std::string& output);

std::string format_verdicts(const Verdicts& verdicts, VerdictFormat format);

}  // namespace wiretwin::rules
