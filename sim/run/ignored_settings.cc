#include "sim/run/ignored_settings.h"

#include <algorithm>

#include "model/base/error.h"

namespace wiretwin::sim {
namespace {

/// Whether leaving that setting out would give it another value, and change nothing that was read.
bool is_idle(const Setup& setup, const Inputs& inputs, const Setting& setting) {
  if (setting.default_from == DefaultFrom::table &&
      setting.read(setup.cell) == setting.parse(setting.default_text)) {
    return false;
  }
  Cell stated{.topology_file = setup.cell.topology_file};
  for (const Setting& other : settings()) {
    if (&other != &setting && setup.is_stated(other)) {
      other.write(stated, other.read(setup.cell));
    }
  }
  try {
    const Cell without = make_setup(stated, setup.platform, setup.software).cell;
    const auto differs = [&](const Setting& any) {
      return any.get(without) != any.get(setup.cell);
    };
    const auto read_differs = [&](const Setting& other) {
      return inputs.was_read(other.address_in(setup.cell)) && differs(other);
    };
    return setting.read(without) != setting.read(setup.cell) &&
           std::ranges::none_of(settings(), read_differs);
  } catch (const SettingError&) {
    return false;  // The cell could not run without it.
  }
}

/// Finds the section of the platform or the profile that each value lies in.
class SectionFinder final : public ValueVisitor {
 public:
  SectionFinder(const Cell& cell, const Inputs& inputs, std::vector<std::string>& unread)
      : cell_(cell), inputs_(inputs), unread_(unread) {}

 private:
  Value value_for(Provenance wanted) override {
    if (cell_.overrides.contains(wanted.name) && !inputs_.was_read(section())) {
      unread_.push_back(wanted.name);
    }
    return {};
  }

  const Cell& cell_;
  const Inputs& inputs_;
  std::vector<std::string>& unread_;
};

}  // namespace

std::vector<std::string> ignored_settings(const Setup& setup, const Inputs& inputs) {
  std::vector<std::string> names;
  for (const Setting& setting : settings()) {
    if (setup.is_stated(setting) && !inputs.was_read(setting.address_in(setup.cell)) &&
        is_idle(setup, inputs, setting)) {
      names.emplace_back(setting.name);
    }
  }
  if (!setup.cell.overrides.empty()) {
    SectionFinder finder(setup.cell, inputs, names);
    // It sets nothing, and needs the addresses of these very objects.
    visit_values(const_cast<Platform&>(setup.platform), finder);
    visit_values(const_cast<Software&>(setup.software), finder);
  }
  return names;
}

}  // namespace wiretwin::sim
