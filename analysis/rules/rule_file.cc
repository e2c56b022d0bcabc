#include "analysis/rules/rule_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "model/base/clean_text.h"
#include "model/base/field.h"
#include "model/base/python_yaml.h"
#include "model/base/text.h"

namespace wiretwin::rules {
namespace {

constexpr auto kFunctionNames =
    std::to_array<std::string_view>({"variance", "value", "failure_check", "multi_rules"});

/// To YAML, the colon and space of a bare `lambda x: x > 0` would start another map.
std::string with_lambda_quoted(const std::string& line) {
  constexpr std::string_view kKey = "criteria:";
  if (!trimmed(line).starts_with(kKey)) {
    return line;
  }
  const std::size_t start = line.find(kKey) + kKey.size();
  const std::string_view value = std::string_view(line).substr(start);
  const std::string_view lambda =
      trimmed(value.substr(0, std::min(value.find(" #"), value.find("\t#"))));
  if (!lambda.starts_with("lambda") || lambda.find(": ") == std::string::npos) {
    return line;
  }
  std::string quoted = line.substr(0, start) + " '";
  for (const char letter : lambda) {
    quoted.append(letter == '\'' ? 2 : 1, letter);
  }
  return quoted + "'";
}

TextFile with_lambdas_quoted(const TextFile& file) {
  std::istringstream lines(with_plain_spaces(file.text));
  TextFile yaml{file.name};
  for (std::string line; std::getline(lines, line);) {
    yaml.text.append(with_lambda_quoted(line)).append("\n");
  }
  return yaml;
}

/// YAML 1.1's words, which SuperBench's parser has.
bool flag_in(const YamlNode& node) {
  const std::string word = lower_case(node.text);
  if (word == "true" || word == "yes" || word == "y" || word == "on") {
    return true;
  }
  if (word == "false" || word == "no" || word == "n" || word == "off") {
    return false;
  }
  throw InputError("expected true or false");
}

const YamlNode& section_of(const YamlNode& parent, std::string_view name, const Location& where) {
  const YamlNode* const section = parent.find(name);
  if (section == nullptr || section->kind != YamlNode::Kind::map || section->children.empty()) {
    throw InputError(section == nullptr ? where : section->where,
                     "no rules; expected `superbench:`, under it `rules:`, and under that each "
                     "rule by its name");
  }
  return *section;
}

class RuleReader {
 public:
  explicit RuleReader(const std::string& name) : file_{.name = name} {}

  RuleFile read(YamlDocument document) {
    for (const RepeatedKey& key : document.repeated_keys) {
      warn(key.where, fmt::format("{} replaces the one on line {}, as in SuperBench",
                                  in_quotes(key.name), key.earlier_line));
    }
    const YamlNode root = std::move(document.root).value_or(YamlNode{});
    const Location whole_file{file_.name};
    const YamlNode& superbench = section_of(root, "superbench", whole_file);
    for (const YamlNode& member : section_of(superbench, "rules", superbench.where).children) {
      add_rule(member);
    }
    if (std::ranges::all_of(file_.rules, &Rule::is_stored)) {
      warn({file_.name}, "every rule has `store: true`, so none can fail a node");
    }
    return std::move(file_);
  }

 private:
  void warn(const Location& where, const std::string& text) {
    file_.warnings.push_back(where.text() + ": " + text);
  }

  static const std::string& text_of(const YamlNode& node) {
    if (trimmed(node.text).empty()) {
      throw InputError("expected one piece of text");
    }
    return node.text;
  }

  void count_entry(const Location& where) {
    if (++entries_ > kMostEntries) {
      throw InputError(where,
                       fmt::format("more than the limit of {} rules and metrics", kMostEntries));
    }
  }

  void add_entries(Rule& rule, const YamlNode& metrics) {
    const bool is_list = metrics.kind == YamlNode::Kind::list;
    for (const YamlNode& node : is_list ? std::span(metrics.children) : std::span(&metrics, 1)) {
      count_entry(metrics.where);
      if (node.kind != YamlNode::Kind::scalar || (!is_list && node.text.empty()) ||
          node.text.size() > kLongestCriteria) {
        throw rule.error(
            fmt::format("metrics: expected a name or a list of names, each of at most {} bytes",
                        kLongestCriteria));
      }
      rule.entries.emplace_back(node.text, node.where);
    }
  }

  void take(Rule& rule, const YamlNode& key) const {
    try {
      if (key.name == "store") {
        rule.is_stored = flag_in(key);
      } else if (key.name == "categories") {
        rule.category = text_of(key);
      } else if (key.name == "function") {
        const std::string& name = text_of(key);
        const auto* const found = std::ranges::find(kFunctionNames, name);
        if (found == kFunctionNames.end()) {
          throw InputError(in_quotes(name) + " is not known; " +
                           suggestion(name, {kFunctionNames.begin(), kFunctionNames.end()}));
        }
        rule.function = static_cast<Function>(found - kFunctionNames.begin());
      } else if (key.name == "criteria") {
        rule.criteria = rule.function == Function::multi_rules
                            ? parse_criteria(text_of(key), labels_)
                            : parse_criteria(text_of(key));
      }
    } catch (const InputError& error) {
      throw InputError(
          key.where, fmt::format("rule {}: {}: {}", in_quotes(rule.name), key.name, error.what()));
    }
  }

  void add_rule(const YamlNode& member) {
    count_entry(member.where);
    Rule rule{.name = member.name, .where = member.where};
    const std::span<const YamlNode> keys(
        member.children.data(), member.kind == YamlNode::Kind::map ? member.children.size() : 0);
    // The criteria come after the function, which decides their argument.
    const std::vector<std::string_view> known{"store", "categories", "function", "criteria",
                                              "metrics"};
    for (const std::string_view name : known) {
      if (const YamlNode* const key = find_named(keys, name)) {
        take(rule, *key);
      }
    }
    for (const YamlNode& key : keys) {
      if (key.name == "metrics" && rule.function != Function::multi_rules) {
        add_entries(rule, key);
      } else if (std::ranges::count(known, key.name) == 0 && key.name != "name") {
        warn(key.where, in_quotes(key.name) + " is ignored; " + suggestion(key.name, known));
      }
    }
    const bool stores_values =
        rule.is_stored && !rule.criteria && rule.function != Function::multi_rules;
    for (const auto& [name, is_there] :
         {std::pair{"function", stores_values || find_named(keys, "function") != nullptr},
          {"criteria", stores_values || rule.criteria.has_value()},
          {"categories", !rule.category.empty()},
          {"metrics", rule.function == Function::multi_rules || !rule.entries.empty()}}) {
      if (!is_there) {
        throw rule.error(fmt::format("it needs `{}`", name));
      }
    }
    if (rule.is_stored) {
      labels_.push_back({rule.name, stores_values});
    }
    file_.rules.push_back(std::move(rule));
  }

  RuleFile file_;
  std::vector<Label> labels_;
  std::size_t entries_ = 0;
};

}  // namespace

InputError Rule::error(const std::string& problem) const {
  return {where, fmt::format("rule {}: {}", in_quotes(name), problem)};
}

bool RuleFile::needs_baseline() const {
  return std::ranges::any_of(
      rules, [](const Rule& rule) { return rule.function == Function::variance && rule.criteria; });
}

RuleFile read_rules(const TextFile& file) {
  if (std::ssize(file.text) > kYamlSizeLimit.count()) {
    throw InputError({file.name}, fmt::format("larger than the limit of {} MiB for a rule file",
                                              kYamlSizeLimit / mebibytes(1)));
  }
  return RuleReader(file.name).read(
      read_python_yaml(with_lambdas_quoted(file), "put criteria and expressions in single quotes"));
}

}  // namespace wiretwin::rules
