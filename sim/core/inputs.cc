#include "sim/core/inputs.h"

#include <utility>

#include "model/scenario/unlike_hosts.h"

namespace wiretwin::sim {

struct Inputs::OnPlatform {
  OnPlatform(Setup own, Inputs& whole) : setup(std::move(own)), inputs(setup, &whole) {}

  Setup setup;
  Inputs inputs;
};

Inputs::Inputs(const Setup& setup, Inputs* whole) : setup_(setup) {
  if (whole != nullptr) {
    cell_.share_with(whole->cell_);
    software_.share_with(whole->software_);
  }
}

Inputs::~Inputs() = default;

Inputs* Inputs::on(const std::string& platform) {
  const Cell& cell = setup_.cell;
  if (!cell.descriptions || !cell.descriptions->platforms.contains(platform)) {
    return nullptr;
  }
  if (platform == cell.platform) {
    return this;
  }
  std::unique_ptr<OnPlatform>& other = others_[platform];
  if (!other) {
    other = std::make_unique<OnPlatform>(on_platform(setup_, platform), *this);
  }
  return &other->inputs;
}

}  // namespace wiretwin::sim
