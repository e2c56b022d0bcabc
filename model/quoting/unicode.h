// Users' text as UTF-8 characters, which it need not validly be.
#pragma once

#include <string>
#include <string_view>

namespace wiretwin {

/// Valid UTF-8 on one line. An ASCII control becomes a space. Each byte becomes U+FFFD that is not
/// UTF-8, or belongs to a character that breaks the line, reverses the text or is forbidden in XML.
std::string showable(std::string_view text);

/// At most that many characters, with an ellipsis if some are lost.
std::string shortened(std::string_view text, std::size_t characters);

}  // namespace wiretwin
