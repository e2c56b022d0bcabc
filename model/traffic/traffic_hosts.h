// Which hosts of a cell a traffic file's lists name.
#pragma once

#include <vector>

#include "model/traffic/traffic_file.h"

namespace wiretwin {

/// For a cell that says nothing of its hosts. Throws InputError unless they go by number.
Count highest_host_number(const TrafficFile& file);

class TrafficHosts {
 public:
  /// For a cell whose `hosts` is known. Throws InputError.
  explicit TrafficHosts(const Cell& cell);

  /// Each host once, from 0, in the list's order.
  const std::vector<Count>& of(Count list) const { return lists_[static_cast<std::size_t>(list)]; }
  /// As `sending_hosts`.
  std::vector<bool> senders() const;

 private:
  const TrafficFile& file_;
  Count hosts_;
  std::vector<std::vector<Count>> lists_;
};

}  // namespace wiretwin
