// `read_yaml` would fold the rules' names to lower case, and refuse what SuperBench takes.
#include "analysis/rules/rule_file.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include "model/field.h"
#include "model/text.h"
#include "model/yaml_tree.h"

namespace wiretwin::rules {
namespace {

constexpr auto kFunctionNames =
    std::to_array<std::string_view>({"variance", "value", "failure_check", "multi_rules"});

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t start = 0;
  for (std::size_t at = 0; (at = text.find(from, start)) != std::string::npos;) {
    result.append(text, start, at - start).append(to);
    start = at + from.size();
  }
  text = result.append(text, start);
}

/// To YAML, the colon and space of a bare `lambda x: x > 0` would start another map.
std::string with_lambda_quoted(const std::string& line) {
  constexpr std::string_view kKey = "criteria:";
  if (!trimmed(line).starts_with(kKey)) {
    return line;
  }
  const std::size_t start = line.find(kKey) + kKey.size();
  const std::string_view value = std::string_view(line).substr(start);
  std::string lambda(trimmed(value.substr(0, std::min(value.find(" #"), value.find("\t#")))));
  if (!lambda.starts_with("lambda") || lambda.find(": ") == std::string::npos) {
    return line;
  }
  replace_all(lambda, "'", "''");
  return fmt::format("{} '{}'", line.substr(0, start), lambda);
}

std::string as_yaml(TextFile file) {
  replace_all(file.text, "\u00a0", " ");
  std::istringstream lines(file.text);
  std::string yaml;
  bool has_begun = false;
  bool has_ended = false;
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.starts_with("---") || line.starts_with("...")) {
      has_ended = has_begun;
    } else if (trimmed(line).find_first_not_of("#%") == 0) {
      if (has_ended) {
        throw InputError({file.name, number}, "this is a second YAML document; a file holds one");
      }
      has_begun = true;
    }
    yaml += with_lambda_quoted(line) + "\n";
  }
  return yaml;
}

struct Member {
  std::string name;
  std::optional<YAML::Node> value;  ///< To assign to a node itself would change the document.
  Location where;

  YAML::Node node() const { return value.value_or(YAML::Node()); }
};

class Reader {
 public:
  explicit Reader(const std::string& name) : file_{.name = name} {}

  RuleFile read(const YAML::Node& root) {
    Member section{.value = root, .where = {file_.name}};
    for (const char* name : {"superbench", "rules"}) {
      const std::vector<Member> members = members_of(section.node());
      const Member* const found = find_named(members, name);
      if (found == nullptr || !found->node().IsMap() || found->node().size() == 0) {
        throw InputError(found == nullptr ? section.where : found->where,
                         "no rules; expected `superbench:`, under it `rules:`, and under that "
                         "each rule by its name");
      }
      section.where = found->where;
      section.value.emplace(found->node());
    }
    for (const Member& member : members_of(section.node())) {
      add_rule(member);
    }
    if (std::ranges::all_of(file_.rules, &Rule::is_stored)) {
      warn({file_.name}, "every rule has `store: true`, so none can fail a node");
    }
    return std::move(file_);
  }

 private:
  Location at(const YAML::Node& node) const { return {file_.name, node.Mark().line + 1}; }

  void warn(const Location& where, const std::string& text) {
    file_.warnings.push_back(where.text() + ": " + text);
  }

  /// As Python reads a map: of a repeated key the last value counts, and `<<` adds defaults.
  // NOLINTNEXTLINE(misc-no-recursion): bounded by the depth
  std::vector<Member> members_of(const YAML::Node& map, int depth = 0) {
    std::vector<Member> members;
    if (!map.IsMap()) {
      return members;
    }
    std::map<std::string, std::size_t> places;
    std::vector<Member> defaults;
    for (const auto& pair : map) {
      if (depth > kYamlDepthLimit || ++keys_ > kYamlNodeLimit) {
        throw InputError(at(map), "too many keys, with aliases counted in full");
      }
      const std::string& name = pair.first.Scalar();
      if (name == "<<") {
        if (!pair.second.IsMap()) {
          throw InputError(at(pair.first), "`<<` takes the alias of one map");
        }
        std::ranges::move(members_of(pair.second, depth + 1), std::back_inserter(defaults));
      } else if (const auto [place, fresh] = places.emplace(name, members.size()); fresh) {
        members.push_back({name, pair.second, at(pair.first)});
      } else {
        Member& earlier = members[place->second];
        warn(at(pair.first), fmt::format("{} replaces the one on line {}, as in SuperBench",
                                         in_quotes(name), earlier.where.line));
        earlier.value.emplace(pair.second);
        earlier.where = at(pair.first);
      }
    }
    std::ranges::copy_if(defaults, std::back_inserter(members), [&](const Member& member) {
      return places.emplace(member.name, 0).second;
    });
    return members;
  }

  static std::string text_of(const YAML::Node& node) {
    if (!node.IsScalar() || trimmed(node.Scalar()).empty()) {
      throw InputError("expected one piece of text");
    }
    return node.Scalar();
  }

  void count_entry(const Location& where) {
    if (++entries_ > kMostEntries) {
      throw InputError(where,
                       fmt::format("more than the limit of {} rules and metrics", kMostEntries));
    }
  }

  void add_entries(Rule& rule, const Member& metrics) {
    const auto add = [&](const YAML::Node& node) {
      count_entry(metrics.where);
      if (!node.IsScalar() || node.Scalar().size() > kLongestCriteria) {
        throw rule.error(
            fmt::format("metrics: expected a name or a list of names, each of at most {} bytes",
                        kLongestCriteria));
      }
      rule.entries.emplace_back(node.Scalar(), at(node));
    };
    const YAML::Node listed = metrics.node();
    if (!listed.IsSequence()) {
      add(listed);
    } else {
      for (const auto& entry : listed) {
        add(entry);
      }
    }
  }

  void take(Rule& rule, const Member& key) const {
    try {
      if (key.name == "store") {
        if (!YAML::convert<bool>::decode(key.node(), rule.is_stored)) {
          throw InputError("expected true or false");
        }
      } else if (key.name == "categories") {
        rule.category = text_of(key.node());
      } else if (key.name == "function") {
        const std::string name = text_of(key.node());
        const auto* const found = std::ranges::find(kFunctionNames, name);
        if (found == kFunctionNames.end()) {
          throw InputError(in_quotes(name) + " is not known; " +
                           suggestion(name, {kFunctionNames.begin(), kFunctionNames.end()}));
        }
        rule.function = static_cast<Function>(found - kFunctionNames.begin());
      } else if (key.name == "criteria") {
        rule.criteria = rule.function == Function::multi_rules
                            ? parse_criteria(text_of(key.node()), labels_)
                            : parse_criteria(text_of(key.node()));
      }
    } catch (const InputError& error) {
      throw InputError(
          key.where, fmt::format("rule {}: {}: {}", in_quotes(rule.name), key.name, error.what()));
    }
  }

  void add_rule(const Member& member) {
    count_entry(member.where);
    Rule rule{.name = member.name, .where = member.where};
    const std::vector<Member> keys = members_of(member.node());
    // The criteria come after the function, which decides their argument.
    const std::vector<std::string_view> known{"store", "categories", "function", "criteria",
                                              "metrics"};
    for (const std::string_view name : known) {
      if (const Member* const key = find_named(keys, name)) {
        take(rule, *key);
      }
    }
    for (const Member& key : keys) {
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
  int keys_ = 0;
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
  try {
    return Reader(file.name).read(YAML::Load(as_yaml(file)));
  } catch (const YAML::Exception& error) {
    const char* const hint = file.text.find("\n\t") == std::string::npos
                                 ? "put criteria and expressions in single quotes"
                                 : "indent with spaces, not tabs";
    throw InputError({file.name, error.mark.line + 1},
                     fmt::format("not valid YAML: {}; {}", printable(error.msg), hint));
  }
}

}  // namespace wiretwin::rules
