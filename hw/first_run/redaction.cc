#include "hw/first_run/redaction.h"

#include <arpa/inet.h>

#include <algorithm>

#include "model/base/text.h"

namespace wiretwin::hw {
namespace {

constexpr std::string_view kWordLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.:@-";

std::string first_label(std::string_view host) {
  host.remove_prefix(host.rfind('@') + 1);
  return lower_case(host.substr(0, host.find_first_of(".:")));
}

bool is_ip_address(std::string_view word) {
  word.remove_prefix(word.rfind('@') + 1);
  in6_addr parsed{};
  return inet_pton(AF_INET, std::string(word.substr(0, word.find(':'))).c_str(), &parsed) == 1 ||
         inet_pton(AF_INET6, std::string(word).c_str(), &parsed) == 1;
}

/// Some interfaces are named after theirs.
bool holds_mac_address(std::string_view word) {
  const bool is_name = word.starts_with("enx") || word.starts_with("wlx");
  const std::string_view digits = word.substr(is_name ? 3 : 0);
  return digits.find_first_not_of("0123456789abcdefABCDEF:") == std::string_view::npos &&
         (is_name ? digits.size() == 12 : std::ranges::count(digits, ':') >= 5);
}

}  // namespace

Redaction::Redaction(const std::vector<std::string>& hosts) {
  for (const std::string& host : hosts) {
    hosts_.insert(first_label(host));
  }
  hosts_.erase("");
}

std::string_view Redaction::replacement(std::string_view word, std::string_view before) const {
  // That library's version has four numbers.
  if ((is_ip_address(word) && !before.ends_with("libibverbs ")) || holds_mac_address(word)) {
    return "ADDRESS";
  }
  if (before.ends_with("/home/")) {
    return "USER";
  }
  return hosts_.contains(first_label(word)) ? "HOST" : "";
}

std::string Redaction::of(std::string_view text) const {
  std::string clean;
  while (!text.empty()) {
    std::string_view word = text.substr(0, text.find_first_not_of(kWordLetters));
    word = word.substr(0, word.find_last_not_of(".:") + 1);
    const std::string_view other = word.empty() ? "" : replacement(word, clean);
    const std::size_t length = std::max<std::size_t>(word.size(), 1);
    clean += other.empty() ? text.substr(0, length) : other;
    text.remove_prefix(length);
  }
  return clean;
}

}  // namespace wiretwin::hw
