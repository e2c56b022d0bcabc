// Small helpers for reading what people type and for answering them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wiretwin {

/// Without leading and trailing white space, no-break spaces included.
std::string_view trimmed(std::string_view text);
/// What lies between any of those characters, trimmed, if it is not empty.
std::vector<std::string_view> words_of(std::string_view text, std::string_view separators);

bool starts_with_any(std::string_view text, std::span<const std::string_view> starts);

std::string lower_case(std::string_view text);

/// `Payload Bytes` and `payload-bytes` both give `payload_bytes`.
std::string canonical_name(std::string_view name);

/// Whether it starts with `#`, other than in a spreadsheet's error such as `#REF!`, which stands
/// where a value was.
bool starts_comment(std::string_view text);

/// On one line, with control characters, which could drive a terminal, turned into spaces.
std::string printable(std::string_view text);

/// The user's text for a message: printable, cut short and in quotes.
std::string in_quotes(std::string_view text);

/// The name that `word` most resembles, if it resembles any.
std::optional<std::string_view> nearest_name(std::string_view word,
                                             const std::vector<std::string_view>& names);

/// "did you mean …?", and all the names if they are few or none is near.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& names);

}  // namespace wiretwin
