// What the fuzzer and the replay of its corpus both do with an input.
#pragma once

#include <string>

namespace wiretwin::testing {

/// Gives `text` to every parser, and returns how many took it. A refusal is fine. Anything else
/// throws, as do rows that change between being written and read back.
int run_parsers(const std::string& text);

}  // namespace wiretwin::testing
