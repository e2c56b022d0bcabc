#include "hw/control/hosts/host_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "model/base/clean_text.h"
#include "model/base/domain.h"
#include "model/base/text.h"

namespace wiretwin::hw {
namespace {

constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kKeyLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-";
constexpr std::size_t kLongestLine = 8192;

bool begins_word(std::string_view text, std::size_t at) {
  return at == 0 || kBlanks.find(text[at - 1]) != std::string_view::npos;
}

/// Where the next word of the form `key=` begins, or the text's end.
std::size_t next_key(std::string_view text, std::size_t from) {
  for (std::size_t at = from; at < text.size(); ++at) {
    if (begins_word(text, at)) {
      const std::size_t end = text.find_first_not_of(kKeyLetters, at);
      const std::size_t sign = text.find_first_not_of(kBlanks, end);
      if (end > at && sign != std::string_view::npos && text[sign] == '=') {
        return at;
      }
    }
  }
  return text.size();
}

/// Spaces need no quotes, but people add them.
std::string unquoted(std::string_view text) {
  text = trimmed(text);
  const bool is_quoted =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return std::string(is_quoted ? text.substr(1, text.size() - 2) : text);
}

/// MPICH writes its slots as `node1:8`.
std::string without_slots(const std::string& name) {
  const std::size_t colon = name.find(':');
  const bool has_slots = colon != std::string::npos && colon + 1 < name.size() &&
                         name.find_first_not_of("0123456789", colon + 1) == std::string::npos;
  return has_slots ? name.substr(0, colon) : name;
}

void set_value(Endpoint& host, const std::string& key, const std::string& value) {
  const std::vector<std::string_view> keys{"address", "interface", "rdma_device", "namespace",
                                           "workers", "slots",     "max_slots"};
  if (std::ranges::find(keys, key) == keys.end()) {
    throw SettingError(in_quotes(key), "not known here; " + suggestion(key, keys));
  }
  if (value.empty()) {
    throw SettingError(key, "the value is missing");
  }
  if (key == "namespace") {
    set_namespace(host, value);
  } else if (key == "workers") {
    host.worker_folder = value;
  } else if (key.ends_with("slots")) {
    Domain::whole(0, 1e9).parse(key, value);
  } else {
    std::istringstream items(value);
    std::size_t rail = 0;
    for (std::string item; std::getline(items, item, ','); ++rail) {
      host.rails.resize(std::max(host.rails.size(), rail + 1));
      set_port_value(host.rails[rail], key, std::string(trimmed(item)));
    }
  }
}

Endpoint read_host(std::string_view line, const LaunchOptions& options) {
  // Between quotes, a name may hold what looks like a key.
  const bool is_quoted = line.starts_with('"') || line.starts_with('\'');
  const std::size_t closing = is_quoted ? line.find(line.front(), 1) : std::string_view::npos;
  std::size_t at = next_key(line, closing == std::string_view::npos ? 0 : closing);
  Endpoint host{.name = without_slots(unquoted(line.substr(0, at)))};
  std::set<std::string> seen;
  while (at < line.size()) {
    const std::size_t sign = line.find('=', at);
    const std::string key = canonical_name(trimmed(line.substr(at, sign - at)));
    if (!seen.insert(key).second) {
      throw SettingError(key, "it is given twice");
    }
    at = next_key(line, sign + 1);
    set_value(host, key, unquoted(line.substr(sign + 1, at - sign - 1)));
  }
  choose_launcher(host, options);
  return host;
}

}  // namespace

std::vector<ListedLine> lines_of(const TextFile& file) {
  std::vector<ListedLine> lines;
  const std::string text = plain_text(file.text);
  std::string_view rest = text;
  for (int number = 1; !rest.empty(); ++number) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    std::size_t comment = line.find('#', starts_comment(line) ? 0 : 1);
    while (comment != std::string_view::npos && !begins_word(line, comment)) {
      comment = line.find('#', comment + 1);
    }
    line = trimmed(line.substr(0, comment));
    if (!line.empty()) {
      lines.push_back({std::string(line), {file.name, number}});
    }
  }
  return lines;
}

std::vector<Endpoint> read_host_file(const TextFile& file, const LaunchOptions& options) {
  std::vector<Endpoint> hosts;
  std::map<std::string, int> first_lines;
  for (const ListedLine& line : lines_of(file)) {
    if (hosts.size() == kMostHosts || line.text.size() > kLongestLine) {
      throw InputError(line.where, fmt::format("the limit is {} hosts, and {} bytes a line",
                                               kMostHosts, kLongestLine));
    }
    hosts.push_back(located(line.where, [&] { return read_host(line.text, options); }));
    const auto [first, is_new] = first_lines.emplace(hosts.back().name, line.where.line);
    if (!is_new) {
      throw InputError(line.where, fmt::format("{} is on line {} too; list each host once",
                                               in_quotes(first->first), first->second));
    }
  }
  if (hosts.empty()) {
    throw InputError({file.name}, "it names no host; expected one on each line");
  }
  return hosts;
}

}  // namespace wiretwin::hw
