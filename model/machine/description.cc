#include "model/machine/description.h"

#include <fmt/format.h>

#include "model/base/text.h"

namespace wiretwin {
namespace {

/// Either `22 ns`, or a map with that as its `value`.
StatedValue read_value(const YamlNode& node) {
  StatedValue stated{.where = node.where};
  if (node.kind != YamlNode::Kind::map) {
    stated.text = node.scalar();
    return stated;
  }
  for (const YamlNode& entry : node.children) {
    if (entry.name == "value") {
      stated.text = entry.scalar();
    } else if (entry.name == "source") {
      stated.source = entry.scalar();
    } else if (entry.name == "uncertainty") {
      stated.uncertainty_pct = std::get<double>(
          located(entry.where, [&] { return kErrorDomain.parse(entry.name, entry.scalar()); }));
    } else if (entry.name == "origin") {
      constexpr auto kOrigin =
          field<&StatedValue::origin>("origin", Domain::one_of(kOriginNames), "");
      located(entry.where,
              [&] { kOrigin.put(stated, kOrigin.domain.parse(kOrigin.name, entry.scalar())); });
    } else {
      throw InputError(
          entry.where,
          fmt::format("{} is not known here; {}", in_quotes(entry.name),
                      suggestion(entry.name, {"value", "origin", "source", "uncertainty"})));
    }
  }
  return stated;
}

}  // namespace

StatedValues read_sections(std::span<const YamlNode> sections) {
  StatedValues values;
  const auto add = [&](const std::string& name, const YamlNode& node) {
    if (!values.emplace(name, read_value(node)).second) {
      throw InputError(node.where, fmt::format("duplicate key {}; keep one", in_quotes(name)));
    }
  };
  for (const YamlNode& section : sections) {
    if (section.kind != YamlNode::Kind::map || section.name.find('.') != std::string::npos) {
      add(section.name, section);
      continue;
    }
    for (const YamlNode& entry : section.children) {
      add(section.name + "." + entry.name, entry);
    }
  }
  return values;
}

void inherit(StatedValues& values, const StatedValues& base) {
  values.insert(base.begin(), base.end());
}

bool Binder::wants_section(std::string_view prefix) const {
  const auto next = values_.lower_bound(std::string(prefix));
  return next != values_.end() && next->first.starts_with(prefix);
}

Value Binder::value_for(Provenance wanted) {
  const auto found = values_.find(wanted.name);
  if (found == values_.end()) {
    throw InputError(
        {file_}, fmt::format("{} is missing; expected {}", wanted.name, wanted.domain.describe()));
  }
  const StatedValue& stated = found->second;
  wanted.value =
      located(stated.where, [&] { return wanted.domain.parse(wanted.name, stated.text); });
  wanted.origin = stated.origin;
  wanted.source = stated.source;
  wanted.uncertainty_pct = stated.uncertainty_pct;
  return taken_.emplace_back(std::move(wanted)).value;
}

Provenances Binder::finish() {
  for (const auto& [name, stated] : values_) {
    if (find_named(taken_, name) == nullptr) {
      throw InputError(stated.where, fmt::format("{} is not known here; {}", in_quotes(name),
                                                 suggestion(name, names_in(taken_))));
    }
  }
  return std::make_shared<const std::vector<Provenance>>(std::move(taken_));
}

}  // namespace wiretwin
