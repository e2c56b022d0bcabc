#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "model/base/text.h"
#include "model/rows/record.h"

namespace wiretwin {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kDepthLimit = 16;
constexpr std::size_t kLongestLine = 1 << 16;

Json parse_line(const std::string& line, const Location& where) {
  if (line.size() > kLongestLine) {
    throw InputError(where, fmt::format("longer than the limit of {} bytes", kLongestLine));
  }
  std::set<std::string> keys;
  const auto check = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > kDepthLimit) {
      throw InputError(where,
                       fmt::format("nested deeper than the limit of {} levels", kDepthLimit));
    }
    if (depth == 1 && event == Json::parse_event_t::key) {
      const auto& key = parsed.get_ref<const std::string&>();
      if (!keys.insert(canonical_name(key)).second) {
        throw InputError(where, fmt::format("duplicate key {}; keep one", in_quotes(key)));
      }
    }
    return true;
  };
  Json object = Json::parse(line, check, /*allow_exceptions=*/false);
  if (!object.is_object()) {
    throw InputError(where,
                     "not valid JSON Lines; expected one whole object on each line, with null and "
                     "not NaN for an unknown figure");
  }
  return object;
}

}  // namespace

void read_json_lines(const TextFile& file, const RecordSink& sink) {
  std::istringstream lines(file.text);
  Record record{.where = {file.name}};
  for (std::string line; std::getline(lines, line);) {
    ++record.where.line;
    const std::string_view text = trimmed(line);
    if (text.empty() || text.starts_with('#') || text.starts_with("//")) {
      continue;
    }
    if (text.starts_with('[')) {
      throw InputError(record.where,
                       "this is a JSON array, not JSON Lines; `jq -c '.[]'` converts it");
    }
    const Json object = parse_line(line, record.where);
    record.fields.clear();
    for (const auto& [name, value] : object.items()) {
      if (value.is_string()) {
        record.fields.push_back({name, value.get<std::string>()});
      } else {
        record.fields.push_back({name, value.is_null() ? "" : value.dump(), true});
      }
    }
    sink(record);
  }
}

std::string json_string(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace wiretwin
