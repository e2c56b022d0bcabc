// A Hugging Face model's `config.json`.
#pragma once

#include "analysis/import/reading.h"
#include "model/base/files.h"
#include "model/scenario/scenario.h"

namespace wiretwin::importing {

bool is_llm_config(const TextFile& file);
/// Its `llm_*` settings, a value each. Throws InputError unless it is a dense transformer.
Sweep read_llm_config(const TextFile& file, Findings& findings);

}  // namespace wiretwin::importing
