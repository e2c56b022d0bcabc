#include "analysis/rules/superbench.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>

#include "model/base/text.h"
#include "model/rows/row.h"
#include "model/scenario/variable.h"

namespace wiretwin::rules {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kNodeKey = "node";

struct JsonMember {
  std::string name;
  std::optional<double> number;  ///< Empty for words, a list or a map.
  std::string text;              ///< Of a string or a whole number.
};

std::optional<double> number_in(std::string_view typed) {
  const std::string text = lower_case(trimmed(typed));
  if (text.empty() || text == "n/a") {
    return kMissing;
  }
  double number = 0;
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(text.c_str(), last, number);
  return end == last && error == std::errc() ? std::optional(number) : std::nullopt;
}

/// Collects the members of one object in their order, repeated ones included.
class FlatObject final : public Json::json_sax_t {
 public:
  bool null() override { return set(kMissing); }
  bool boolean(bool value) override { return set(value ? 1 : 0); }
  bool number_integer(number_integer_t value) override {
    return set(static_cast<double>(value), std::to_string(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return set(static_cast<double>(value), std::to_string(value));
  }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return set(value); }
  bool string(string_t& text) override { return set(number_in(text), text); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return ++depth_ <= kDepthLimit; }
  bool start_array(std::size_t size) override { return depth_ > 0 && start_object(size); }
  bool end_object() override { return --depth_ >= 0; }
  bool end_array() override { return end_object(); }
  bool key(string_t& name) override {
    if (depth_ == 1) {
      members.push_back({name});
    }
    return true;
  }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    error_at = position;
    return false;
  }

  std::vector<JsonMember> members;
  std::size_t error_at = 0;

 private:
  static constexpr int kDepthLimit = 16;

  bool set(std::optional<double> number, std::string text = {}) {
    if (depth_ == 1) {
      members.back().number = number;
      members.back().text = std::move(text);
    }
    return depth_ > 0;
  }

  int depth_ = 0;
};

/// Python writes these words bare, which is not JSON.
std::string with_odd_numbers_quoted(std::string_view text) {
  std::string json;
  std::size_t copied = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      in_string = !in_string;
    } else if (!in_string && (text[at] == 'N' || text[at] == 'I' || text[at] == '-')) {
      for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
        if (text.substr(at).starts_with(word)) {
          json += fmt::format("{}\"{}\"", text.substr(copied, at - copied), word);
          copied = at + word.size();
          at = copied - 1;
          break;
        }
      }
    }
  }
  return json.append(text.substr(copied));
}

/// `where` is the text's first line.
std::vector<JsonMember> members_of(std::string_view text, Location where,
                                   std::string_view expected) {
  const std::string json = with_odd_numbers_quoted(text);
  FlatObject object;
  if (!Json::sax_parse(json, &object, Json::input_format_t::json, /*strict=*/true,
                       /*ignore_comments=*/true)) {
    where.line += static_cast<int>(
        std::ranges::count(std::string_view(json).substr(0, object.error_at), '\n'));
    throw InputError(where, fmt::format("not valid JSON, or cut off; expected {}", expected));
  }
  return std::move(object.members);
}

/// The lines that are neither blank nor comments.
class Lines {
 public:
  explicit Lines(const TextFile& file) : where{file.name}, rest_(file.text) {}

  /// Empty at the end.
  std::string_view next() {
    while (!rest_.empty()) {
      const std::string_view whole = rest_.substr(0, rest_.find('\n'));
      rest_.remove_prefix(std::min(whole.size() + 1, rest_.size()));
      ++where.line;
      const std::string_view line = trimmed(whole);
      if (!line.empty() && !line.starts_with('#') && !line.starts_with("//")) {
        return line;
      }
    }
    return {};
  }

  Location where;

 private:
  std::string_view rest_;
};

bool is_metric(const JsonMember& member) { return member.name.find('/') != std::string::npos; }

std::string node_name(const std::vector<JsonMember>& members, const Location& where) {
  std::set<std::string> names;
  for (const JsonMember& member : members) {
    if (member.name == kNodeKey) {
      names.insert(member.text);
    }
  }
  if (names.size() != 1 || names.contains("")) {
    throw InputError(where, "expected the node's name, once, under the key \"node\"");
  }
  return *names.begin();
}

void add(ResultsBuilder& builder, Node& node, const JsonMember& member, const Location& where) {
  if (member.number) {
    builder.add(node, member.name, *member.number, where.line);
  } else {
    builder.add_unreadable(
        member.name, where,
        fmt::format("is {}, not a number",
                    member.text.empty() ? "a list or a map" : in_quotes(member.text)));
  }
}

}  // namespace

bool is_superbench_file(const TextFile& file) {
  const std::string_view line = Lines(file).next();
  if (!line.starts_with('{')) {
    return line.empty() || line.starts_with('[');
  }
  FlatObject first;
  Json::sax_parse(with_odd_numbers_quoted(line), &first);
  const auto has = [&](auto test) { return std::ranges::any_of(first.members, test); };
  const bool has_column = has([](const JsonMember& member) {
    return find_variable(member.name) != nullptr ||
           find_named(outcome_columns(), member.name) != nullptr;
  });
  return !has_column || (has(is_metric) && find_named(first.members, kNodeKey) != nullptr);
}

NodeMetrics read_superbench_results(const TextFile& file) {
  ResultsBuilder builder(file.name);
  std::set<std::string> ignored;
  Lines lines(file);
  for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
    const std::vector<JsonMember> members =
        members_of(line, lines.where,
                   line.starts_with('[') ? "JSON Lines, not an array; `jq -c '.[]'` converts it"
                                         : "one whole object on each line");
    Node& node = builder.node(node_name(members, lines.where));
    for (const JsonMember& member : members) {
      if (is_metric(member)) {
        add(builder, node, member, lines.where);
      } else if (member.name != kNodeKey) {
        ignored.insert(member.name);
      }
    }
  }
  NodeMetrics results = builder.finish();
  if (results.metrics.empty()) {
    throw InputError({file.name}, results.nodes.empty()
                                      ? "the file is empty; expected a line for each node"
                                      : "no metrics; expected keys such as \"mem-bw/h2d_bw\"");
  }
  if (!ignored.empty()) {
    results.warnings.push_back(
        fmt::format("{}: keys without a / are no metrics, and are ignored: {} of them, such as {}",
                    file.name, ignored.size(), in_quotes(*ignored.begin())));
  }
  return results;
}

Baseline read_superbench_baseline(const TextFile& file) {
  Lines lines(file);
  const std::string_view first = lines.next();
  if (first.empty()) {
    throw InputError({file.name}, "the file is empty; expected a number for each metric");
  }
  ResultsBuilder builder(file.name);
  Node& node = builder.node("");
  for (const JsonMember& member :
       members_of({first.begin(), std::string_view(file.text).end()}, lines.where,
                  "one object, with a number for each metric")) {
    add(builder, node, member, {file.name});
  }
  const NodeMetrics read = builder.finish();
  Baseline baseline{.source = file.name, .unreadable = read.unreadable};
  for (const MetricValue& reading : read.nodes.front().readings) {
    baseline.figures[read.metrics[reading.metric]] = reading.value;
  }
  return baseline;
}

}  // namespace wiretwin::rules
