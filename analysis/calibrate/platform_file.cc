// A user's file holds every value, so that a later release's built-in platforms cannot change it.
#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/emittermanip.h>

#include <algorithm>

#include "analysis/calibrate/calibration.h"
#include "model/base/text.h"
#include "model/base/yaml_tree.h"

namespace wiretwin {
namespace {

/// Four digits are more than any fit is worth.
std::string with_unit(double number, const Domain& domain) {
  const double rounded = std::stod(fmt::format("{:.4g}", number));
  return std::string(trimmed(fmt::format(
      "{} {}", to_text(std::clamp(rounded, domain.min, domain.max)), symbol(domain.unit))));
}

std::string percent(double number) { return fmt::format("{:.1f} %", number); }

void emit_value(YAML::Emitter& out, const StatedValue& value) {
  out << YAML::Flow << YAML::BeginMap << "value" << value.text << "origin"
      << std::string(kOriginNames.at(static_cast<std::size_t>(value.origin)));
  if (value.uncertainty_pct) {
    out << "uncertainty" << percent(*value.uncertainty_pct);
  }
  if (!value.source.empty()) {
    out << "source" << value.source;
  }
  out << YAML::EndMap;
}

void emit_sections(YAML::Emitter& out, const StatedValues& values) {
  std::string open;
  for (const auto& [name, value] : values) {
    const std::size_t dot = name.find('.');
    if (const std::string section = name.substr(0, dot); section != open) {
      if (!open.empty()) {
        out << YAML::EndMap;
      }
      out << section << YAML::BeginMap;
      open = section;
    }
    out << name.substr(dot + 1);
    emit_value(out, value);
  }
  if (!open.empty()) {
    out << YAML::EndMap;
  }
}

void emit_fitted_cells(YAML::Emitter& out, const FittedCells& cells) {
  out << YAML::BeginMap << "software" << cells.software << "transport"
      << std::string(name_of(cells.transport));
  if (cells.error_pct) {
    out << "error" << percent(*cells.error_pct);
  }
  for (const auto& [name, values] : cells.settings) {
    out << name << YAML::Flow << YAML::BeginSeq;
    for (const Value& value : values) {
      out << to_text(value);
    }
    out << YAML::EndSeq;
  }
  out << YAML::EndMap;
}

}  // namespace

void apply_calibration(Description& description, const Calibration& calibration,
                       const std::string& source) {
  if (calibration.is_other_machine) {
    take_as_estimates(description);
  }
  const auto values_of = [&](const std::string& software) -> StatedValues& {
    return software.empty() ? description.values : description.software_costs[software];
  };
  for (const GivenValue& given : calibration.given) {
    values_of(given.software)[given.name] = {
        .text = to_text(given.value), .origin = Origin::spec, .source = "given with the cells"};
  }
  for (const FittedValue& fitted : calibration.fitted) {
    values_of(fitted.software)[fitted.prior.name] = {
        .text = with_unit(fitted.value, fitted.prior.domain),
        .origin = Origin::fitted,
        .source = source,
        .uncertainty_pct = fitted.uncertainty_pct};
  }
  if (calibration.link_error_pct) {
    description.values["error.link"] = {
        .text = percent(*calibration.link_error_pct), .origin = Origin::fitted, .source = source};
  }
  for (const FittedCells& cells : calibration.fitted_cells) {
    std::erase_if(description.fitted_cells, [&](const FittedCells& earlier) {
      return earlier.software == cells.software && earlier.transport == cells.transport;
    });
    description.fitted_cells.push_back(cells);
  }
}

std::string format_description(Description description, const std::string& title,
                               const std::string& base) {
  YAML::Emitter out;
  out << YAML::BeginMap << "version" << kFileVersion << "description" << printable(title);
  if (!base.empty()) {
    out << "base" << base;
  }
  emit_sections(out, description.values);
  std::erase_if(description.software_costs, [](const auto& entry) { return entry.second.empty(); });
  if (!description.software_costs.empty()) {
    out << "software" << YAML::BeginMap;
    for (const auto& [profile, costs] : description.software_costs) {
      out << profile << YAML::BeginMap;
      emit_sections(out, costs);
      out << YAML::EndMap;
    }
    out << YAML::EndMap;
  }
  if (!description.fitted_cells.empty()) {
    out << "fitted_cells" << YAML::BeginSeq;
    for (const FittedCells& cells : description.fitted_cells) {
      emit_fitted_cells(out, cells);
    }
    out << YAML::EndSeq;
  }
  out << YAML::EndMap;
  return std::string(out.c_str()) + "\n";
}

std::string format_platform(Description start, const Calibration& calibration,
                            const std::string& source) {
  apply_calibration(start, calibration, printable(source));
  return format_description(
      std::move(start),
      fmt::format("Written by wiretwin calibrate, from {} and the cells of {}", calibration.start,
                  source),
      "");
}

}  // namespace wiretwin
