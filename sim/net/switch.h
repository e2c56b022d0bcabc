// The buffer that a switch's ports share, and its rules for dropping, pausing and marking. A host
// that forwards has one too.
#pragma once

#include <algorithm>

#include "model/machine/platform.h"
#include "sim/core/inputs.h"
#include "sim/core/world.h"

namespace wiretwin::sim {

/// Each port's PFC headroom lies beside the buffer, and holds whatever is on its way when a pause
/// goes out. InfiniBand's credits act as PFC does, whatever the cell says, and it marks nothing.
class Switch {
 public:
  Switch(Inputs& inputs, bool is_ideal)
      : inputs_(inputs),
        spec_(inputs[&Platform::switches]),
        is_ideal_(is_ideal),
        has_credits_(inputs[&Platform::nic].layer == LinkLayer::infiniband),
        has_pfc_(has_credits_ || inputs[&Cell::pfc]),
        free_(spec_.buffer) {}

  const SwitchSpec& spec() const { return spec_; }
  bool is_ideal() const { return is_ideal_; }
  bool has_credits() const { return has_credits_; }
  bool has_pfc() const { return has_pfc_; }
  bool may_drop() const { return !has_pfc_ && !is_ideal_; }
  /// Ask only where a mark is due, so that `ecn` counts as read only if it matters.
  bool marks() const { return !is_ideal_ && !has_credits_ && inputs_[&Cell::ecn]; }

  /// The most that it has held.
  Bytes peak() const { return spec_.buffer - least_free_; }
  void hold(Bytes size) {
    free_ -= size;
    least_free_ = std::min(least_free_, free_);
  }
  void release(Bytes size) { free_ += size; }

  /// Without PFC, how long a port's queue may grow.
  Bytes queue_limit() const { return std::min(share_of_free(spec_.queue_share), spec_.buffer); }
  bool has_room_for(Bytes size) const { return size <= free_; }
  /// With PFC, how much one cable's packets may hold.
  Bytes pause_limit() const { return share_of_free(spec_.pause_share); }

  /// The chance that a packet is marked as it leaves a queue of that length.
  double marking_chance(Bytes queued) const {
    if (queued <= spec_.ecn_min) {
      return 0;
    }
    return queued > spec_.ecn_max ? 1
                                  : spec_.ecn_probability * (queued - spec_.ecn_min).bits() /
                                        (spec_.ecn_max - spec_.ecn_min).bits();
  }

 private:
  Bytes share_of_free(double share) const {
    return Bytes{static_cast<Count>(share * static_cast<double>(free_.count()))};
  }

  Inputs& inputs_;
  const SwitchSpec& spec_;
  bool is_ideal_;
  bool has_credits_;
  bool has_pfc_;
  Bytes free_;  ///< Below zero while headroom is in use.
  Bytes least_free_ = free_;
};

}  // namespace wiretwin::sim
