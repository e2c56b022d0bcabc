#include "analysis/import/tools/iperf_lines.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/import/paste.h"

namespace wiretwin::importing {
namespace {

constexpr auto kOnlyInTwo =
    std::to_array<std::string_view>({"Client connecting to ", "Server listening on TCP port",
                                     "Server listening on UDP port", " connected with "});
constexpr auto kOnlyInThree = std::to_array<std::string_view>(
    {"iperf3", "Connecting to host ", "Accepted connection from ", " connected to ", " Bitrate"});

/// Its bytes come in powers of 1024, and its bits in powers of 1000.
double in_bits(double figure, std::string_view unit) {
  const bool is_bytes = contains(unit, "Bytes");
  const std::size_t power = std::string_view("KMGT").find(unit.front()) + 1;
  return figure * (is_bytes ? 8 : 1) * std::pow(is_bytes ? 1024 : 1000, power);
}

}  // namespace

std::optional<RateLine> rate_line(std::string_view text) {
  if (!contains(text, "/sec")) {
    return std::nullopt;
  }
  // iperf 2 pads the end of an interval: `0.0- 1.0`.
  std::string figures(text.substr(std::min(text.find('['), text.size())));
  if (const std::size_t gap = figures.find("- "); gap < figures.find(" sec")) {
    figures.erase(gap + 1, 1);
  }
  const Words words = words_of(figures, " \t[]");
  const auto unit = std::ranges::find(words, "sec");
  const auto at = static_cast<std::size_t>(unit - words.begin());
  if (at < 2 || at + 4 >= words.size() || !words[at + 4].ends_with("/sec")) {
    return std::nullopt;
  }
  const bool has_role =
      at > 2 && (words[at - 2].starts_with("TX-") || words[at - 2].starts_with("RX-"));
  RateLine line{.stream = std::string(words[at - (has_role ? 3 : 2)]),
                .role = std::string(has_role ? words[at - 2] : ""),
                .from = leading_number(words[at - 1]).value_or(0),
                .to = number_of(after(words[at - 1], "-")).value_or(0),
                .bytes = in_bits(number_of(words[at + 1]).value_or(0), words[at + 2]) / 8,
                .gbps = in_bits(number_of(words[at + 3]).value_or(0), words[at + 4]) / 1e9,
                .has_hundredths = after(after(words[at - 1], "-"), ".").size() == 2};
  const auto rest = std::span(words).subspan(at + 5);
  if (words.back() == "sender" || words.back() == "receiver") {
    line.end = words.back();
  }
  if (rest.size() > 3 && rest[1] == "ms") {
    line.lost = leading_number(rest[2]);
    line.datagrams = number_of(rest[2].ends_with('/') ? rest[3] : after(rest[2], "/"));
  } else if (rest.size() == 2) {
    line.retransmits = number_of(rest[0]);
  }
  return line;
}

bool IperfVersion::is_two(std::string_view line, const std::optional<RateLine>& rate) {
  if (contains_any(line, kOnlyInTwo)) {
    is_in_two_ = true;
  } else if (contains_any(line, kOnlyInThree) || (rate && !rate->end.empty())) {
    is_in_two_ = false;
  }
  return is_in_two_ || (rate && rate->end.empty() && !rate->has_hundredths);
}

}  // namespace wiretwin::importing
