// Takes out of a text what would tell whose machine it is.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace wiretwin::hw {

class Redaction {
 public:
  /// Each may have a `user@` and a domain.
  explicit Redaction(const std::vector<std::string>& hosts);

  /// With a word in capitals for each IP or MAC address, each of those hosts, and the name of each
  /// home folder.
  std::string of(std::string_view text) const;

 private:
  /// Empty if the word may stay.
  std::string_view replacement(std::string_view word, std::string_view before) const;

  std::set<std::string, std::less<>> hosts_;  ///< Their first labels, in lower case.
};

}  // namespace wiretwin::hw
