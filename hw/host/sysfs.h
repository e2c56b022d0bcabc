// Reading sysfs and procfs, where any file may be missing or closed to the user.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace wiretwin::hw {

/// Empty if the file cannot be read.
std::vector<std::string> read_lines(const std::filesystem::path& file);
std::string read_line(const std::filesystem::path& file);
std::vector<std::string> words_of(const std::string& line);

/// In the order of their names; empty if the folder cannot be read.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

/// From and to the kernel's form, such as `0-3,8`.
std::set<int> parse_core_list(const std::string& list);
std::string core_list(const std::set<int>& cores);

}  // namespace wiretwin::hw
