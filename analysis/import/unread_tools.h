// Well-known tools whose output wiretwin does not read, and what to write in its place.
#pragma once

#include <string>
#include <string_view>

namespace wiretwin::importing {

struct UnreadTool {
  std::string_view name;
  std::string_view mark;     ///< What only it prints.
  std::string_view figures;  ///< Which of its figures the example takes.
  std::string_view csv;
};

/// The first whose output is in the text, or null.
const UnreadTool* find_unread_tool(std::string_view text);

/// It has several lines.
std::string refusal_of(const UnreadTool& tool);

}  // namespace wiretwin::importing
