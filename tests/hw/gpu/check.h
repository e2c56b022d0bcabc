// The two halves of the GPU check. Each prints what it finds, and returns how many things failed.
#pragma once

#include "hw/gpu/runtime.h"

namespace wiretwin::testing {

/// `is_small` keeps to sizes that take no time, and so judges no rate.
int check_results(hw::Engine& engine, bool is_small);
int check_rates(hw::Engine& engine, bool is_small);

/// `allocate` is `pinned_pages` or `device_pages`.
template <class T>
hw::Memory copy_of(const std::vector<T>& values, hw::Memory (*allocate)(Bytes)) {
  const std::span bytes = std::as_bytes(std::span(values));
  hw::Memory memory = allocate(Bytes{std::ssize(bytes)});
  hw::gpu::copy_now(memory.get(), bytes.data(), bytes.size());
  return memory;
}

}  // namespace wiretwin::testing
