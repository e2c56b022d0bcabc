// Colour for tables on a terminal. It only stresses words that say the same without it.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace wiretwin {

enum class Tone { plain, good, doubtful, bad };

struct Palette {
  std::string paint(std::string_view text, Tone tone) const {
    constexpr auto kCodes =
        std::to_array<std::string_view>({"", "\x1b[32m", "\x1b[33m", "\x1b[31m"});
    return has_colour && tone != Tone::plain
               ? std::string(kCodes.at(static_cast<std::size_t>(tone)))
                     .append(text)
                     .append("\x1b[0m")
               : std::string(text);
  }

  bool has_colour = false;
};

}  // namespace wiretwin
