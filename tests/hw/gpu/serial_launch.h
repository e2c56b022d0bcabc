// Does what `launch` has a GPU do.
#pragma once

#include "hw/gpu/reorder.h"

namespace wiretwin::testing {

inline void launch_serially(const hw::gpu::Reorder& job) {
  using hw::gpu::kThreadsPerBlock;
  const unsigned threads = job.claim_blocks() * kThreadsPerBlock;
  // Evens before odds, so that neither the first to bid nor the last is always the earliest.
  for (unsigned thread = 0; thread < 2 * threads; thread += 2) {
    hw::gpu::claim(job, thread % threads + thread / threads);
  }
  for (unsigned thread = 0; thread < job.gather_blocks() * kThreadsPerBlock; ++thread) {
    hw::gpu::gather(job, thread / kThreadsPerBlock, thread % kThreadsPerBlock);
  }
}

}  // namespace wiretwin::testing
