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

std::string too_many() { return fmt::format("the limit is {} hosts", kMostHosts); }

/// The items between commas that are outside brackets.
std::vector<std::string_view> listed_items(std::string_view list) {
  std::vector<std::string_view> items;
  bool is_inside = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= list.size(); ++at) {
    if (at == list.size() || (list[at] == ',' && !is_inside)) {
      items.push_back(trimmed(list.substr(start, at - start)));
      start = at + 1;
    } else if (list[at] == '[' || list[at] == ']') {
      is_inside = list[at] == '[';
    }
  }
  std::erase(items, "");
  return items;
}

/// Those of `08-10,12`, with their leading zeros.
std::vector<std::string> numbers_in(std::string_view ranges) {
  std::vector<std::string> numbers;
  for (const std::string_view range : words_of(ranges, ",")) {
    const std::vector<std::string_view> ends = words_of(range, "-");
    if (std::ssize(ends) != std::ranges::count(range, '-') + 1 || ends.size() > 2 ||
        std::max(ends.front().size(), ends.back().size()) > 9 ||
        std::stoi(std::string(ends.front())) > std::stoi(std::string(ends.back()))) {
      throw SettingError(in_quotes(range), "expected a range such as 1-4");
    }
    const int last = std::stoi(std::string(ends.back()));
    for (int number = std::stoi(std::string(ends.front())); number <= last; ++number) {
      if (numbers.size() == kMostHosts) {
        throw SettingError(in_quotes(ranges), too_many());
      }
      numbers.push_back(fmt::format("{:0{}}", number, ends.front().size()));
    }
  }
  return numbers;
}

/// Slurm's and pdsh's `rack[1-2]n[01-04]`. Other brackets, as around an IPv6 address, stay.
std::vector<std::string> expanded(std::string_view pattern) {
  std::vector<std::string> names{""};
  while (true) {
    const std::size_t open = pattern.find('[');
    const std::size_t close = pattern.find_first_not_of("0123456789,-", open + 1);
    const bool is_range = open != std::string_view::npos && close != std::string_view::npos &&
                          pattern[close] == ']' && close > open + 1;
    const std::vector<std::string> numbers =
        is_range ? numbers_in(pattern.substr(open + 1, close - open - 1))
                 : std::vector<std::string>{""};
    if (names.size() * numbers.size() > kMostHosts) {
      throw SettingError(in_quotes(pattern), too_many());
    }
    std::vector<std::string> longer;
    for (const std::string& name : names) {
      for (const std::string& number : numbers) {
        longer.push_back(
            fmt::format("{}{}{}", name, is_range ? pattern.substr(0, open) : pattern, number));
      }
    }
    if (!is_range) {
      return longer;
    }
    names = std::move(longer);
    pattern.remove_prefix(close + 1);
  }
}

std::vector<std::string> names_in(std::string_view list) {
  std::vector<std::string> names;
  for (const std::string_view item : listed_items(list)) {
    for (const std::string& name : expanded(item)) {
      names.push_back(without_slots(name));
    }
    if (names.size() > kMostHosts) {
      throw SettingError(in_quotes(list), too_many());
    }
  }
  return names.empty() ? std::vector<std::string>{""} : names;
}

void set_value(Endpoint& host, const std::string& key, const std::string& value) {
  const std::vector<std::string_view> keys{"address",   "interface", "rdma_device", "traffic_class",
                                           "namespace", "workers",   "slots",       "max_slots"};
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

std::vector<Endpoint> read_hosts(std::string_view line, const LaunchOptions& options) {
  // Between quotes, a name may hold what looks like a key.
  const bool is_quoted = line.starts_with('"') || line.starts_with('\'');
  const std::size_t closing = is_quoted ? line.find(line.front(), 1) : std::string_view::npos;
  std::size_t at = next_key(line, closing == std::string_view::npos ? 0 : closing);
  const std::string list = unquoted(line.substr(0, at));
  const std::vector<std::string> names =
      is_quoted ? std::vector{without_slots(list)} : names_in(list);
  Endpoint host;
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
  if (names.size() > 1 && seen.contains("address")) {
    throw SettingError("address", "it is one host's, and this line names several");
  }
  std::vector<Endpoint> hosts(names.size(), host);
  for (std::size_t i = 0; i < names.size(); ++i) {
    hosts[i].name = names[i];
    choose_launcher(hosts[i], options);
  }
  return hosts;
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
    if (line.text.size() > kLongestLine) {
      throw InputError(line.where, fmt::format("the limit is {} bytes a line", kLongestLine));
    }
    for (Endpoint& host : located(line.where, [&] { return read_hosts(line.text, options); })) {
      const auto [first, is_new] = first_lines.emplace(host.name, line.where.line);
      if (!is_new) {
        throw InputError(line.where, fmt::format("{} is on line {} too; list each host once",
                                                 in_quotes(first->first), first->second));
      }
      hosts.push_back(std::move(host));
    }
    if (hosts.size() > kMostHosts) {
      throw InputError(line.where, too_many());
    }
  }
  if (hosts.empty()) {
    throw InputError({file.name}, "it names no host; expected one on each line");
  }
  return hosts;
}

}  // namespace wiretwin::hw
