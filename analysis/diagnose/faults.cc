#include "analysis/diagnose/faults.h"

#include <algorithm>
#include <cmath>

#include "analysis/diagnose/built_in.h"
#include "analysis/print_outs.h"
#include "model/base/text.h"
#include "model/base/yaml_tree.h"

namespace wiretwin::diagnosing {
namespace {

std::span<const YamlNode> items_of(const YamlNode& node) {
  return node.kind == YamlNode::Kind::list ? std::span(node.children) : std::span(&node, 1);
}

double number_in(std::string_view name, std::string_view text) {
  return std::get<double>(Domain::real(1e-6, 1e6).parse(name, text));
}

std::vector<FaultChange> read_changes(const YamlNode& map) {
  std::vector<FaultChange> changes;
  for (const YamlNode& entry : map.children) {
    const Variable& variable = variable_named(entry.name);
    for (const YamlNode& item : items_of(entry)) {
      const std::string& text = item.scalar();
      changes.push_back(variable.domain.is_numeric() && text.starts_with('x')
                            ? FaultChange{&variable, {}, number_in(entry.name, text.substr(1))}
                            : FaultChange{&variable, variable.parse(text)});
    }
  }
  return changes;
}

std::vector<Condition> read_conditions(const YamlNode& map) {
  std::vector<Condition> conditions;
  for (const YamlNode& entry : map.children) {
    Condition condition{&variable_named(entry.name)};
    for (const YamlNode& item : items_of(entry)) {
      condition.any_of.push_back(condition.variable->parse(item.scalar()));
    }
    conditions.push_back(std::move(condition));
  }
  return conditions;
}

void read_key(const YamlNode& key, Fault& fault) {
  static const std::map<std::string, bool Fault::*> flags{
      {"speeds_up", &Fault::speeds_up},
      {"at_most", &Fault::at_most},
      {"only_on_spark", &Fault::only_on_spark},
      {"is_ordinary", &Fault::is_ordinary},
      {"known_state", &Fault::known_state},
      {"may_be_at_receiver", &Fault::may_be_at_receiver},
      {"is_fault", &Fault::is_fault}};
  if (const auto* const column = find_named(diagnosis_columns(), key.name)) {
    column->put(fault.words, key.scalar());
  } else if (const auto flag = flags.find(key.name); flag != flags.end()) {
    fault.*flag->second = to_text(Domain::flag().parse(key.name, key.scalar())) == "true";
  } else if (key.name == "on_spark") {
    fault.on_spark = key.scalar();
  } else if (key.name == "gain_pct") {
    fault.gain = number_in(key.name, key.scalar()) / 100;
  } else if (key.name == "when") {
    fault.when = read_conditions(key);
  } else if (key.name == "limited_by") {
    std::ranges::transform(items_of(key), std::back_inserter(fault.limited_by), &YamlNode::scalar);
  } else if (key.name == "set") {
    fault.fixed = read_changes(key);
  } else if (key.name == "lower" || key.name == "raise") {
    fault.steps = read_changes(key);
    fault.steps_rise = key.name == "raise";
  } else if (key.name == "scale") {
    fault.scale = number_in(key.name, key.scalar());
  } else if (key.name == "odds") {
    fault.odds = number_in(key.name, key.scalar());
  } else if (key.name == "spread_pct") {
    fault.spread = number_in(key.name, key.scalar()) / 100;
  } else {
    throw SettingError(in_quotes(key.name), "a fault has no such key");
  }
}

std::vector<Fault> read_section(const YamlNode& root, std::string_view name) {
  std::vector<Fault> faults;
  const YamlNode* const section = root.find(name);
  if (section == nullptr) {
    return faults;
  }
  for (const YamlNode& entry : section->children) {
    Fault fault{.name = entry.name};
    for (const YamlNode& key : entry.children) {
      located(key.where, [&] { read_key(key, fault); });
    }
    if (fault.words.cause.empty() || fault.words.confirm.empty() || fault.words.fix.empty()) {
      throw InputError(entry.where, entry.name + " needs a cause, a confirm and a fix");
    }
    faults.push_back(std::move(fault));
  }
  return faults;
}

Value value_in(const FaultChange& change, const Setup& setup) {
  const Value own = change.variable->read(setup);
  if (change.factor == 0 || !is_known(own)) {
    return change.value;
  }
  const Domain& domain = change.variable->domain;
  const double value = std::clamp(std::get<double>(own) * change.factor, domain.min, domain.max);
  return domain.kind == Domain::Kind::whole ? std::round(value) : rounded_figure(value);
}

bool is_on_nic_path(std::string_view name) {
  return name == "link_gbps" || name == "rails" || name == "mtu" || name == "topology" ||
         name.starts_with("pcie") || name.starts_with("nic.");
}

}  // namespace

bool is_from_spark(const Setup& setup, const Row& row) {
  const Platform& platform = setup.platform;
  return platform.cpu.clusters == 2 && platform.cpu.fast_cores == 5 && platform.pcie.rails == 2 &&
         (setup.is_stated("platform") || !is_print_out(row));
}

std::string text_of(std::span<const Assignment> changes) {
  std::string text;
  for (const auto& [name, value] : changes) {
    text += (text.empty() ? "" : " ") + name + "=" + to_text(value);
  }
  return text;
}

std::vector<Changes> Fault::variants(const Setup& setup) const {
  if (!std::ranges::all_of(when, [&](const Condition& condition) {
        return std::ranges::count(condition.any_of, condition.variable->read(setup)) > 0;
      })) {
    return {};
  }
  Changes common;
  for (const FaultChange& change : fixed) {
    const Value value = value_in(change, setup);
    if (value == change.variable->read(setup)) {
      return {};
    }
    common.push_back({change.variable->name, value});
  }
  if (steps.empty()) {
    return {common};
  }
  std::vector<Changes> all;
  Value last = steps.front().variable->read(setup);
  for (const FaultChange& step : steps) {
    const Value value = value_in(step, setup);
    if (is_known(last) && (steps_rise ? value > last : value < last)) {
      all.push_back(common);
      all.back().push_back({step.variable->name, value});
      last = value;
    }
  }
  return all;
}

std::vector<Changes> Fault::variants(const Setup& setup, const Row& row) const {
  if ((only_on_spark && !is_from_spark(setup, row)) || (scale != 1 && !is_typed(row))) {
    return {};
  }
  const auto is_refuted = [&](const Assignment& change) {
    const bool was_left_open = is_ordinary && is_print_out(row) &&
                               (!setup.is_stated(change.name) || is_assumed(row, change.name) ||
                                is_inferred(row, change.name));
    return was_left_open || (!known_state && was_printed(row, change.name)) ||
           (is_on_nic_path(change.name) && crossed_no_nic(row));
  };
  std::vector<Changes> all = variants(setup);
  std::erase_if(all,
                [&](const Changes& changes) { return std::ranges::any_of(changes, is_refuted); });
  return all;
}

Diagnosis Fault::words_for(const Setup& setup, const Row& row) const {
  Diagnosis said = words;
  if (!on_spark.empty() && is_from_spark(setup, row)) {
    said.fix += ". " + on_spark;
  }
  return said;
}

FaultBook read_faults(const TextFile& file) {
  const YamlNode root = read_yaml(file);
  FaultBook book{read_section(root, "faults"), read_section(root, "units"),
                 read_section(root, "remedies")};
  for (const Fault& reading : read_section(root, "readings")) {
    book.readings[reading.name] = reading;
  }
  return book;
}

const FaultBook& fault_book() {
  static const FaultBook book = read_faults(built_in_faults().front());
  return book;
}

}  // namespace wiretwin::diagnosing
