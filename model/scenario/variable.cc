#include "model/scenario/variable.h"

#include <map>

#include "model/base/text.h"

namespace wiretwin {
namespace {

const std::map<std::string, Variable, std::less<>>& variables() {
  static const auto all = [] {
    std::map<std::string, Variable, std::less<>> by_name;
    for (const Setting& setting : settings()) {
      const std::string name(setting.name);
      by_name[name] = {name, setting.domain, &setting};
    }
    Lister lister;
    Platform platform;
    Software software;
    visit_values(platform, lister);
    visit_values(software, lister);
    for (const Provenance& value : lister.values) {
      by_name[value.name] = {value.name, value.domain};
    }
    return by_name;
  }();
  return all;
}

}  // namespace

Value Variable::read(const Cell& cell) const {
  if (setting != nullptr) {
    return setting->read(cell);
  }
  const auto found = cell.overrides.find(name);
  return found == cell.overrides.end() ? Value{} : found->second;
}

Value Variable::read(const Setup& setup) const {
  if (const Value stated = read(setup.cell); is_known(stated) || setting != nullptr) {
    return stated;
  }
  const Provenance* const value = setup.described(name);
  return value != nullptr ? value->value : Value{};
}

void Variable::write(Cell& cell, const Value& value) const {
  if (setting != nullptr) {
    setting->write(cell, value);
  } else {
    cell.overrides[name] = value;
  }
}

const Variable* find_variable(std::string_view name) {
  const auto found = variables().find(name);
  return found == variables().end() ? nullptr : &found->second;
}

const Variable& variable_named(std::string_view name) {
  if (const Variable* const found = find_variable(canonical_name(name))) {
    return *found;
  }
  const bool is_dotted = name.find('.') != std::string_view::npos;
  std::vector<std::string_view> names = is_dotted ? decltype(names){} : names_in(settings());
  for (const auto& [known, variable] : variables()) {
    if (is_dotted && variable.setting == nullptr) {
      names.emplace_back(known);
    }
  }
  throw SettingError(in_quotes(name), (is_dotted ? "no such value; " : "no such setting; ") +
                                          suggestion(name, names));
}

Setup with_changes(const Setup& setup, std::span<const Assignment> changes) {
  Cell cell = stated_cell(setup);
  for (const auto& [name, value] : changes) {
    const Variable& variable = variable_named(name);
    variable.write(cell, variable.parse(to_text(value)));
  }
  Setup changed = make_setup(std::move(cell), setup.platform, setup.software);
  changed.rep = setup.rep;
  changed.lists_flows = setup.lists_flows;
  return changed;
}

}  // namespace wiretwin
