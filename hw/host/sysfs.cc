#include "hw/host/sysfs.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

#include "model/base/text.h"

namespace wiretwin::hw {
namespace {

namespace fs = std::filesystem;

/// Linux's own limit.
constexpr int kMostCores = 8192;

}  // namespace

std::vector<std::string> read_lines(const fs::path& file) {
  std::vector<std::string> lines;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
  }
  return lines;
}

std::string read_line(const fs::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return std::string(trimmed(line));
}

std::vector<std::string> words_of(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code none;
  std::vector<fs::path> entries(fs::directory_iterator(folder, none), fs::directory_iterator());
  std::ranges::sort(entries);
  return entries;
}

std::set<int> parse_core_list(const std::string& list) {
  std::set<int> cores;
  std::istringstream stream(list);
  for (int first = 0; stream >> first && first >= 0; stream.ignore()) {
    int last = first;
    if (stream.peek() == '-') {
      stream.ignore() >> last;
    }
    for (int core = first; core <= std::min(last, kMostCores); ++core) {
      cores.insert(core);
    }
  }
  return cores;
}

std::string core_list(const std::set<int>& cores) {
  std::string list;
  for (const int core : cores) {
    if (!cores.contains(core - 1)) {
      list += (list.empty() ? "" : ",") + std::to_string(core);
    } else if (!cores.contains(core + 1)) {
      list += '-';
      list += std::to_string(core);
    }
  }
  return list;
}

}  // namespace wiretwin::hw
