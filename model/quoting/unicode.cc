#include "model/quoting/unicode.h"

#include <utf8proc.h>

namespace wiretwin {
namespace {

struct Character {
  utf8proc_int32_t code = -1;  ///< Negative for a byte that is not UTF-8.
  std::string_view bytes;
};

/// `text` must not be empty.
Character take_character(std::string_view& text) {
  utf8proc_int32_t code = -1;
  const utf8proc_ssize_t length = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  const Character character{code,
                            text.substr(0, length > 0 ? static_cast<std::size_t>(length) : 1)};
  text.remove_prefix(character.bytes.size());
  return character;
}

bool is_showable(utf8proc_int32_t code) {
  const auto within = [&](int first, int last) { return first <= code && code <= last; };
  return code >= 0 && utf8proc_category(code) != UTF8PROC_CATEGORY_CC && !within(0x2028, 0x202E) &&
         !within(0x2066, 0x2069) && !within(0xFFFE, 0xFFFF);
}

}  // namespace

std::string showable(std::string_view text) {
  std::string clean;
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    if (is_showable(code)) {
      clean += bytes;
    } else if (code >= 0 && bytes.size() == 1) {
      clean += ' ';
    } else {
      for (std::size_t i = 0; i < bytes.size(); ++i) {
        clean += "\uFFFD";
      }
    }
  }
  return clean;
}

std::string shortened(std::string_view text, std::size_t characters) {
  std::string_view rest = text;
  std::size_t last_start = 0;
  for (std::size_t seen = 0; seen < characters && !rest.empty(); ++seen) {
    last_start = text.size() - rest.size();
    take_character(rest);
  }
  return rest.empty() ? std::string(text) : std::string(text.substr(0, last_start)) + "…";
}

}  // namespace wiretwin
