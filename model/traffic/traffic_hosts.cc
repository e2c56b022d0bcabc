#include "model/traffic/traffic_hosts.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <unordered_map>

#include "model/base/text.h"
#include "model/network/topology.h"

namespace wiretwin {
namespace {

constexpr Count kMostNumberedHosts = 65536;
/// In all lists together, since a short word such as `all` names many.
constexpr Count kMostListedHosts = 10'000'000;

struct HostRange {
  Count first = 0;
  Count last = 0;
};

/// `3` or `1-8`.
std::optional<HostRange> range_in(std::string_view word) {
  HostRange range;
  const char* const end = std::to_address(word.end());
  auto read = std::from_chars(std::to_address(word.begin()), end, range.first);
  range.last = range.first;
  if (read.ec == std::errc{} && read.ptr != end && *read.ptr == '-') {
    read = std::from_chars(read.ptr + 1, end, range.last);
  }
  return read.ec == std::errc{} && read.ptr == end ? std::optional(range) : std::nullopt;
}

/// In CSV a list stands in one field.
std::vector<std::string_view> listed_in(std::string_view word) {
  const bool has_commas = word.find_first_of(",;") != std::string_view::npos;
  return words_of(word, has_commas ? "[],;" : "[] ");
}

class HostFinder {
 public:
  explicit HostFinder(const Cell& cell) : hosts_(cell.hosts) {
    for (Count host = 0; host < hosts_; ++host) {
      names_.push_back(cell.topology_file
                           ? cell.topology_file->names[static_cast<std::size_t>(host)]
                           : fmt::format("host{}", host));
      numbers_[names_.back()] = host;
    }
  }

  std::vector<Count> find(const HostList& list, const Location& where) const {
    std::vector<Count> hosts;
    for (const std::string& word : list.words) {
      const std::string whole = printable(trimmed(word));
      for (const std::string_view name :
           numbers_.contains(whole) ? std::vector<std::string_view>{whole} : listed_in(whole)) {
        const HostRange range = range_named(name, where);
        for (Count host = range.first; host <= range.last && std::ssize(hosts) <= hosts_; ++host) {
          hosts.push_back(host);
        }
      }
    }
    std::set<Count> seen;
    for (const Count host : hosts) {
      if (!seen.insert(host).second) {
        throw InputError(where, fmt::format("{} is in one list twice; keep one",
                                            in_quotes(names_[static_cast<std::size_t>(host)])));
      }
    }
    if (hosts.empty()) {
      throw InputError(where, "a list of hosts is empty; name one, or `all`");
    }
    return hosts;
  }

 private:
  HostRange range_named(std::string_view name, const Location& where) const {
    if (const auto found = numbers_.find(std::string(name)); found != numbers_.end()) {
      return {found->second, found->second};
    }
    if (lower_case(name) == "all") {
      return {0, hosts_ - 1};
    }
    const std::optional<HostRange> range = range_in(name);
    if (range && range->first >= 1 && range->first <= range->last && range->last <= hosts_) {
      return {range->first - 1, range->last - 1};
    }
    const auto near = range ? std::nullopt : nearest_name(name, {names_.begin(), names_.end()});
    throw InputError(
        where, fmt::format("{} is no host of the topology; {}", in_quotes(name),
                           near ? fmt::format("did you mean {}?", in_quotes(*near))
                                : fmt::format("use a name such as {}, or a number from 1 to {}",
                                              in_quotes(names_.front()), hosts_)));
  }

  Count hosts_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, Count> numbers_;
};

}  // namespace

Count highest_host_number(const TrafficFile& file) {
  Count highest = 2;
  for (const HostList& list : file.host_lists) {
    for (const std::string& word : list.words) {
      for (const std::string_view name : listed_in(word)) {
        const std::optional<HostRange> range = range_in(name);
        if (!range) {
          throw InputError(
              {file.path, list.line},
              fmt::format(
                  "{} does not say how many hosts there are; set hosts, or name a topology file",
                  in_quotes(name)));
        }
        highest = std::clamp(range->last, highest, kMostNumberedHosts);
      }
    }
  }
  return highest;
}

TrafficHosts::TrafficHosts(const Cell& cell) : file_(*cell.traffic_file), hosts_(cell.hosts) {
  const HostFinder names(cell);
  Count listed = 0;
  for (const HostList& list : file_.host_lists) {
    lists_.push_back(names.find(list, {file_.path, list.line}));
    listed += std::ssize(lists_.back());
    if (listed > kMostListedHosts) {
      throw InputError(
          {file_.path, list.line},
          fmt::format("the lists name more than the limit of {} hosts in all; split the file",
                      kMostListedHosts));
    }
  }
}

std::vector<bool> TrafficHosts::senders() const {
  std::set<Count> from;
  std::set<Count> to;
  for (const TrafficEntry& entry : file_.entries) {
    from.insert(entry.from);
    to.insert(entry.to);
  }
  std::vector<bool> senders(static_cast<std::size_t>(hosts_));
  for (const bool sends : {true, false}) {
    for (const Count list : sends ? from : to) {
      for (const Count host : of(list)) {
        senders[static_cast<std::size_t>(host)] = sends;
      }
    }
  }
  return senders;
}

}  // namespace wiretwin
