#include "sim/run/ignored_settings.h"

#include <algorithm>
#include <array>

#include "model/base/error.h"

namespace wiretwin::sim {
namespace {

constexpr std::array<std::array<std::string_view, 2>, 2> kLengthsAndPeriods{
    {{"burst_us", "burst_period_us"}, {"stall_us", "stall_period_us"}}};

/// Whether leaving that setting out would give it another value, and change nothing that was read.
bool is_idle(const Setup& setup, const Inputs& inputs, const Setting& setting) {
  if (setting.default_from == DefaultFrom::table &&
      setting.read(setup.cell) == setting.parse(setting.default_text)) {
    return false;
  }
  Setup others = setup;
  const auto leave_out = [&](const Setting& any) {
    others.stated.reset(static_cast<std::size_t>(&any - settings().data()));
  };
  leave_out(setting);
  // A length and its period can only go together.
  for (const auto& pair : kLengthsAndPeriods) {
    if (std::ranges::count(pair, setting.name) > 0) {
      leave_out(setting_named(pair[0]));
      leave_out(setting_named(pair[1]));
    }
  }
  try {
    const Cell without = make_setup(stated_cell(others), setup.platform, setup.software).cell;
    const auto differs = [&](const Setting& any) {
      return any.get(without) != any.get(setup.cell);
    };
    const auto read_differs = [&](const Setting& other) {
      return inputs.was_read(other.address_in(setup.cell)) && differs(other);
    };
    return setting.read(without) != setting.read(setup.cell) &&
           std::ranges::none_of(settings(), read_differs);
  } catch (const InputError&) {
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
