#include "hw/fleet/rounds.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <set>
#include <sstream>

#include "hw/control/hosts/host_file.h"
#include "model/base/text.h"

namespace wiretwin::hw {
namespace {

Rounds reversed(Rounds rounds) {
  for (Round& round : rounds) {
    for (HostPair& pair : round) {
      std::swap(pair.server, pair.client);
    }
  }
  return rounds;
}

HostPair read_pair(std::string_view text, std::size_t hosts, const Location& where) {
  const auto host_in = [&](std::string_view part) {
    const std::string_view digits = trimmed(part);
    const char* const last = std::to_address(digits.end());
    std::size_t host = 0;
    const auto [end, error] = std::from_chars(std::to_address(digits.begin()), last, host);
    if (error != std::errc() || end != last) {
      throw InputError(where, in_quotes(text) + " is no pair; expected a round such as 0,3;1,2");
    }
    if (host >= hosts) {
      throw InputError(
          where, fmt::format("there is no host {}; they are numbered 0 to {}", host, hosts - 1));
    }
    return host;
  };
  const std::size_t comma = text.find(',');
  return {host_in(text.substr(0, comma)),
          host_in(comma == std::string_view::npos ? "" : text.substr(comma + 1))};
}

}  // namespace

Rounds pair_wise(std::size_t hosts) {
  if (hosts == 1) {
    return {{HostPair{}}};
  }
  // Of an odd number, whoever is paired with the extra index sits the round out.
  std::vector<std::size_t> seats(hosts + hosts % 2);
  std::iota(seats.begin(), seats.end(), 0);
  Rounds rounds(seats.size() - 1);
  for (Round& round : rounds) {
    for (std::size_t i = 0; i < seats.size() / 2; ++i) {
      if (const HostPair pair{seats[i], seats[seats.size() - 1 - i]};
          std::max(pair.server, pair.client) < hosts) {
        round.push_back(pair);
      }
    }
    std::rotate(seats.begin() + 1, seats.begin() + 2, seats.end());
  }
  return rounds;
}

Rounds many_to_one(std::size_t hosts) {
  Rounds rounds(hosts);
  for (std::size_t server = 0; server < hosts; ++server) {
    for (std::size_t client = 0; client < hosts; ++client) {
      if (client != server || hosts == 1) {
        rounds[server].push_back({server, client});
      }
    }
  }
  return rounds;
}

Rounds one_to_many(std::size_t hosts) { return reversed(many_to_one(hosts)); }

Rounds there_and_back(const Rounds& rounds) {
  Rounds all = rounds;
  if (const Rounds back = reversed(rounds); back != rounds) {
    all.insert(all.end(), back.begin(), back.end());
  }
  return all;
}

Rounds read_rounds(const TextFile& file, std::size_t hosts) {
  Rounds rounds;
  for (const ListedLine& line : lines_of(file)) {
    Round round;
    std::set<HostPair> seen;
    std::istringstream parts(line.text);
    for (std::string part; std::getline(parts, part, ';');) {
      round.push_back(read_pair(part, hosts, line.where));
      if (!seen.insert(round.back()).second) {
        throw InputError(line.where, in_quotes(trimmed(part)) + " is in this round twice");
      }
    }
    rounds.push_back(std::move(round));
  }
  if (rounds.empty()) {
    throw InputError({file.name}, "it holds no round; expected lines such as 0,3;1,2");
  }
  return rounds;
}

std::string format_rounds(const Rounds& rounds) {
  std::string text;
  for (const Round& round : rounds) {
    for (const HostPair& pair : round) {
      text += fmt::format("{},{}{}", pair.server, pair.client, &pair == &round.back() ? '\n' : ';');
    }
  }
  return text;
}

}  // namespace wiretwin::hw
