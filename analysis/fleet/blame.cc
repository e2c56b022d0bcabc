#include "analysis/fleet/blame.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "analysis/statistics.h"

namespace wiretwin {
namespace {

using Ends = std::pair<std::size_t, std::size_t>;
using Kind = FleetFinding::Kind;
using Side = FleetFinding::Side;
using State = FleetPath::State;
/// The paths in question, and whether each is bad.
using BadPaths = std::map<Ends, bool>;

/// Where the whole fleet is below the model, a path stands out under this share of the better ones.
constexpr double kFarBehind = 0.7;

bool touches(const Ends& ends, std::size_t host, Side side) {
  return (side != Side::receiving && ends.first == host) ||
         (side != Side::sending && ends.second == host);
}

bool says_unreachable(const FleetPath& path, const std::string& host) {
  return path.state == State::failed && path.unreachable_host == host;
}

struct PathCounts {
  void add(bool is_bad, std::size_t peer) {
    ++(is_bad ? bad : good);
    if (is_bad) {
      bad_peers.insert(peer);
    }
  }

  Count bad = 0;
  Count good = 0;
  std::set<std::size_t> bad_peers;
};

using HostDirection = std::pair<std::size_t, Side>;

std::map<HostDirection, PathCounts> records_of(const BadPaths& marks) {
  std::map<HostDirection, PathCounts> records;
  for (const auto& [ends, is_bad] : marks) {
    records[{ends.first, Side::sending}].add(is_bad, ends.second);
    records[{ends.second, Side::receiving}].add(is_bad, ends.first);
    records[{ends.first, Side::both}].add(is_bad, ends.second);
    records[{ends.second, Side::both}].add(is_bad, ends.first);
  }
  return records;
}

/// The host, or side of one, that explains most. Two thirds of its paths must be bad, and with more
/// than one peer. In a tie the whole host comes before its sides, which then cannot be told apart.
std::optional<HostDirection> likeliest_host(const BadPaths& marks) {
  std::optional<HostDirection> best;
  Count best_margin = 0;
  for (const auto& [suspect, record] : records_of(marks)) {
    const Count margin = record.bad - record.good;
    if (record.bad_peers.size() > 1 && record.bad >= 2 * record.good && margin > best_margin) {
      best = suspect;
      best_margin = margin;
    }
  }
  return best;
}

/// Either of the paths that failed, or of those that were slow.
class FaultSearch {
 public:
  FaultSearch(const Fleet& fleet, bool of_failures) : fleet_(fleet), of_failures_(of_failures) {}

  std::vector<FleetFinding> culprits(BadPaths marks) const {
    std::vector<FleetFinding> findings;
    while (const std::optional<HostDirection> suspect = likeliest_host(marks)) {
      findings.push_back(blame(*suspect, marks));
    }
    const std::map<HostDirection, PathCounts> records = records_of(marks);
    for (const auto& [ends, is_bad] : marks) {
      const auto back = marks.find({ends.second, ends.first});
      const bool is_bad_back = back != marks.end() && back->second;
      if (is_bad && (!is_bad_back || ends.first <= ends.second)) {
        findings.push_back(of_one_pair(ends, is_bad_back, back != marks.end(), records));
      }
    }
    return findings;
  }

  /// Takes its paths out of `marks`.
  FleetFinding blame(const HostDirection& suspect, BadPaths& marks) const {
    const auto is_its = [&](const auto& mark) {
      return touches(mark.first, suspect.first, suspect.second);
    };
    BadPaths its;
    std::ranges::copy_if(marks, std::inserter(its, its.end()), is_its);
    std::erase_if(marks, is_its);
    FleetFinding found = finding(Kind::host, {fleet_.hosts[suspect.first]}, its);
    found.side = suspect.second;
    return found;
  }

  FleetFinding finding(Kind kind, std::vector<std::string> hosts, const BadPaths& marks) const {
    FleetFinding found{.kind = kind, .has_failed = of_failures_, .hosts = std::move(hosts)};
    std::vector<double> shares;
    std::string note;
    for (const auto& [ends, is_bad] : marks) {
      if (const FleetPath& path = fleet_.paths.at(ends); is_bad) {
        found.rows.insert(found.rows.end(), path.rows.begin(), path.rows.end());
        shares.push_back(path.share.value_or(0));
        const bool is_its_own = kind == Kind::host && says_unreachable(path, found.hosts.front());
        note = note.empty() || is_its_own ? path.note : note;
      }
    }
    std::ranges::sort(found.rows);
    found.evidence =
        fmt::format("{} of {} path{} ", shares.size(), marks.size(), marks.size() == 1 ? "" : "s") +
        (of_failures_ ? "failed" + (note.empty() ? "" : " (" + note + ")")
                      : fmt::format("ran at about {:.3g}% of the model", 100 * median(shares)));
    return found;
  }

 private:
  /// The link is to blame only if both ends did well, in the same direction, with somebody else.
  FleetFinding of_one_pair(const Ends& ends, bool is_bad_back, bool has_way_back,
                           const std::map<HostDirection, PathCounts>& records) const {
    BadPaths marks{{ends, true}};
    if (has_way_back) {
      marks[{ends.second, ends.first}] = is_bad_back;
    }
    const std::string& sender = fleet_.hosts[ends.first];
    if (ends.first == ends.second) {
      return finding(Kind::host, {sender}, marks);
    }
    FleetFinding found = finding(Kind::link, {sender, fleet_.hosts[ends.second]}, marks);
    found.side = has_way_back && !is_bad_back ? Side::sending : Side::both;
    for (const HostDirection& end :
         {HostDirection{ends.first, is_bad_back ? Side::both : Side::sending},
          HostDirection{ends.second, is_bad_back ? Side::both : Side::receiving}}) {
      if (records.at(end).good == 0) {
        found.kind = Kind::ambiguous;
        found.suspects.push_back(fleet_.hosts[end.first]);
      }
    }
    return found;
  }

  const Fleet& fleet_;
  bool of_failures_;
};

Count count_bad(const BadPaths& marks) {
  return std::ranges::count(marks, true, &BadPaths::value_type::second);
}

/// With two hosts, a fault of all is no different from a fault of one.
bool are_all_bad(const Fleet& fleet, const BadPaths& marks) {
  return fleet.hosts.size() > 2 && marks.size() > 1 && count_bad(marks) == std::ssize(marks);
}

std::vector<FleetFinding> explain_failures(const Fleet& fleet, BadPaths marks) {
  const FaultSearch inquiry(fleet, true);
  std::set<std::size_t> unreachable;
  for (const auto& [ends, path] : fleet.paths) {
    for (const std::size_t host : {ends.first, ends.second}) {
      if (says_unreachable(path, fleet.hosts[host])) {
        unreachable.insert(host);
      }
    }
  }
  if (are_all_bad(fleet, marks) &&
      (unreachable.empty() || unreachable.size() == fleet.hosts.size())) {
    return {inquiry.finding(Kind::whole_fleet, {}, marks)};
  }
  std::vector<FleetFinding> findings;
  for (const std::size_t host : unreachable) {
    if (FleetFinding found = inquiry.blame({host, Side::both}, marks); !found.rows.empty()) {
      findings.push_back(std::move(found));
    }
  }
  std::ranges::move(inquiry.culprits(marks), std::back_inserter(findings));
  return findings;
}

BadPaths far_behind_the_rest(const Fleet& fleet, BadPaths marks) {
  std::vector<double> shares;
  for (const auto& [ends, is_bad] : marks) {
    shares.push_back(fleet.paths.at(ends).share.value_or(0));
  }
  std::ranges::sort(shares);
  const double upper_quartile = shares[shares.size() * 3 / 4];
  for (auto& [ends, is_bad] : marks) {
    is_bad = is_bad && fleet.paths.at(ends).share < kFarBehind * upper_quartile;
  }
  return marks;
}

std::vector<FleetFinding> explain_slowness(const Fleet& fleet, const BadPaths& marks) {
  const FaultSearch inquiry(fleet, false);
  std::vector<FleetFinding> findings = inquiry.culprits(marks);
  std::set<std::size_t> hosts;
  for (const auto& [ends, is_bad] : marks) {
    hosts.insert({ends.first, ends.second});
  }
  // A list of culprits half as long as the fleet explains nothing.
  if (hosts.size() < 3 ||
      (!are_all_bad(fleet, marks) &&
       (2 * findings.size() <= hosts.size() || 2 * count_bad(marks) < std::ssize(marks)))) {
    return findings;
  }
  findings = inquiry.culprits(far_behind_the_rest(fleet, marks));
  findings.insert(findings.begin(), inquiry.finding(Kind::whole_fleet, {}, marks));
  return findings;
}

}  // namespace

std::vector<FleetFinding> find_faults(const Fleet& fleet) {
  BadPaths failed;
  BadPaths slow;
  for (const auto& [ends, path] : fleet.paths) {
    failed[ends] = path.state == State::failed;
    if (path.state == State::fine || path.state == State::slow) {
      slow[ends] = path.state == State::slow;
    }
  }
  std::vector<FleetFinding> findings = explain_failures(fleet, failed);
  std::ranges::move(explain_slowness(fleet, slow), std::back_inserter(findings));
  return findings;
}

}  // namespace wiretwin
