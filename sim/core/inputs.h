// A run's way to its settings. It notes what was read, so that the row can name what was not.
//
//   const Count depth = inputs[&Cell::tx_depth];
//   const SwitchSpec& spec = inputs[&Platform::switches];
#pragma once

#include <bitset>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "model/scenario/setup.h"
#include "sim/core/scheduler.h"

namespace wiretwin::sim {

class Inputs : Pinned {
 public:
  /// What it reads of the cell and the profile counts as read by `whole` too.
  explicit Inputs(const Setup& setup, Inputs* whole = nullptr);
  ~Inputs();

  /// The same on a host of that platform; null unless the cell names several, and that one.
  Inputs* on(const std::string& platform);

  template <class T>
  const T& operator[](T Cell::* setting) {
    return cell_.read(setup_.cell, setting);
  }
  template <class T>
  const T& operator[](T Platform::* section) {
    return platform_.read(setup_.platform, section);
  }
  template <class T>
  const T& operator[](T Software::* section) {
    return software_.read(setup_.software, section);
  }

  /// For a function of the model, which reads those members.
  template <class... Members>
  const Setup& reading(Members... members) {
    ((*this)[members], ...);
    return setup_;
  }

  /// Takes the address of a member of the cell, the platform or the profile.
  bool was_read(const void* member) const {
    return cell_.has(setup_.cell, member) || platform_.has(setup_.platform, member) ||
           software_.has(setup_.software, member);
  }

 private:
  template <class Owner>
  class Reads {
   public:
    template <class T>
    const T& read(const Owner& owner, T Owner::* member) {
      for (Reads* reads = this; reads != nullptr; reads = reads->whole_) {
        reads->offsets_[offset(owner, &(owner.*member))] = true;
      }
      return owner.*member;
    }
    void share_with(Reads& whole) { whole_ = &whole; }
    bool has(const Owner& owner, const void* member) const {
      const std::less<> precedes;
      const void* const first = &owner;
      const void* const past = &owner + 1;
      return !precedes(member, first) && precedes(member, past) && offsets_[offset(owner, member)];
    }

   private:
    static std::size_t offset(const Owner& owner, const void* member) {
      return static_cast<std::size_t>(static_cast<const char*>(member) -
                                      reinterpret_cast<const char*>(&owner));
    }

    std::bitset<sizeof(Owner)> offsets_;
    Reads* whole_ = nullptr;
  };
  struct OnPlatform;

  const Setup& setup_;
  Reads<Cell> cell_;
  Reads<Platform> platform_;
  Reads<Software> software_;
  std::map<std::string, std::unique_ptr<OnPlatform>> others_;
};

}  // namespace wiretwin::sim
