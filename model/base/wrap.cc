#include "model/base/wrap.h"

#include <algorithm>

namespace wiretwin {

std::vector<std::string> wrap_words(std::span<const std::string> words, std::size_t width) {
  std::vector<std::string> lines;
  for (const std::string& word : words) {
    if (!lines.empty() && lines.back().size() + 1 + word.size() <= width) {
      lines.back().append(" ").append(word);
    } else {
      lines.push_back(word);
    }
  }
  return lines;
}

std::vector<std::string> wrap_text(std::string_view text, std::size_t width) {
  std::vector<std::string> words;
  while (!text.empty()) {
    const std::string& word = words.emplace_back(text.substr(0, text.find(' ')));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return wrap_words(words, width);
}

}  // namespace wiretwin
