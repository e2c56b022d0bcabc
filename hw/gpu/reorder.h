// The reorder kernels: payloads, wherever they lie, go to their slots in one buffer. What each
// thread does is plain C++, so that it is tested without a GPU too.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define WIRETWIN_KERNEL_PART __device__ __forceinline__
#define WIRETWIN_UNROLL _Pragma("unroll")
#else
#define WIRETWIN_KERNEL_PART inline
#define WIRETWIN_UNROLL
#endif

struct CUstream_st;

namespace wiretwin::hw::gpu {

/// An `Arrival`, as the kernels see it.
struct alignas(16) Entry {
  const std::byte* payload;
  std::uint64_t sequence;
};

struct alignas(16) Vector {
  std::uint64_t low;
  std::uint64_t high;
};

/// The type that CUDA's 64-bit atomics take.
using Claim = unsigned long long;

inline constexpr unsigned kThreadsPerBlock = 256;
inline constexpr unsigned kVectorsPerThread = 4;
inline constexpr unsigned kVectorSize = sizeof(Vector);
/// A claim holds its call's number above these bits, so that claims never need clearing.
inline constexpr unsigned kRankBits = 20;

/// The buffer is at most 2 GiB, so that offsets divide in 32 bits.
struct Reorder {
  unsigned claim_blocks() const { return (count + kThreadsPerBlock - 1) / kThreadsPerBlock; }
  unsigned gather_blocks() const {
    constexpr unsigned kBlockSize = kThreadsPerBlock * kVectorsPerThread * kVectorSize;
    return (slots * size + kBlockSize - 1) / kBlockSize;
  }

  const Entry* entries;  ///< In pinned host memory, which is read only once.
  unsigned count;
  unsigned slots;
  unsigned size;  ///< Of a payload.
  Claim call;     ///< From 1, and rising.
  // In device memory.
  Claim* claims;              ///< For each slot; zeros at first.
  const std::byte** sources;  ///< For each entry.
  Vector* buffer;
};

/// Queues the claim pass and then the gather.
void launch(const Reorder& job, CUstream_st* stream);

/// Thread `index` bids for its entry's slot. The earliest entry bids highest.
WIRETWIN_KERNEL_PART void claim(const Reorder& job, unsigned index) {
  if (index >= job.count) {
    return;
  }
  const Entry entry = job.entries[index];
  job.sources[index] = entry.payload;
  Claim& best = job.claims[entry.sequence % job.slots];
  const Claim bid = job.call << kRankBits | (job.slots - 1 - index);
#ifdef __CUDACC__
  atomicMax(&best, bid);
#else
  best = best > bid ? best : bid;
#endif
}

/// Null for an empty slot, or one past the last. It has no branch, so a thread's look-ups overlap.
WIRETWIN_KERNEL_PART const std::byte* source_of(const Reorder& job, unsigned slot) {
  const Claim best = job.claims[slot < job.slots ? slot : 0];
  const std::byte* const source = job.sources[job.slots - 1 - (best & ((1U << kRankBits) - 1))];
  return slot < job.slots && best >> kRankBits == job.call ? source : nullptr;
}

/// For a vector that spans slots, or whose source is not aligned.
template <class Word>
WIRETWIN_KERNEL_PART Vector assemble(const Reorder& job, unsigned slot, unsigned within) {
  constexpr unsigned kWordSize = sizeof(Word);
  const std::byte* source = source_of(job, slot);
  Vector vector{0, 0};
  for (unsigned at = 0; at < kVectorSize; at += kWordSize, within += kWordSize) {
    if (within == job.size) {
      source = source_of(job, ++slot);
      within = 0;
    }
    const std::uint64_t word =
        source == nullptr ? 0 : *reinterpret_cast<const Word*>(source + within);
    vector.low |= at < 8 ? word << 8 * (at % 8) : 0;
    vector.high |= at < 8 ? 0 : word << 8 * (at % 8);
  }
  return vector;
}

/// Whether the vector lies within one payload, at a multiple of `alignment`.
WIRETWIN_KERNEL_PART bool is_aligned(const Reorder& job, const std::byte* source, unsigned within,
                                     unsigned alignment) {
  return within + kVectorSize <= job.size &&
         (reinterpret_cast<std::uintptr_t>(source) + within) % alignment == 0;
}

/// A block fills a stretch of the buffer, and neighbouring threads neighbouring vectors. A thread
/// starts all its vector loads before it stores any.
WIRETWIN_KERNEL_PART void gather(const Reorder& job, unsigned block, unsigned thread) {
  const unsigned first = block * kThreadsPerBlock * kVectorsPerThread + thread;
  struct SlotPart {
    unsigned slot;
    unsigned within;
    const std::byte* source;
    Vector vector;
  };
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array's members are host functions.
  SlotPart parts[kVectorsPerThread];
  WIRETWIN_UNROLL
  for (unsigned i = 0; i < kVectorsPerThread; ++i) {
    const unsigned offset = (first + i * kThreadsPerBlock) * kVectorSize;
    parts[i] = {offset / job.size, offset % job.size, source_of(job, offset / job.size), {0, 0}};
  }
  WIRETWIN_UNROLL
  for (SlotPart& part : parts) {
    if (part.source != nullptr && is_aligned(job, part.source, part.within, kVectorSize)) {
      part.vector = *reinterpret_cast<const Vector*>(part.source + part.within);
    }
  }
  WIRETWIN_UNROLL
  for (unsigned i = 0; i < kVectorsPerThread; ++i) {
    SlotPart& part = parts[i];
    if (!is_aligned(job, part.source, part.within, kVectorSize)) {
      part.vector = is_aligned(job, part.source, part.within, sizeof(std::uint32_t))
                        ? assemble<std::uint32_t>(job, part.slot, part.within)
                        : assemble<std::uint8_t>(job, part.slot, part.within);
    }
    if (part.slot < job.slots) {
      job.buffer[first + i * kThreadsPerBlock] = part.vector;
    }
  }
}

}  // namespace wiretwin::hw::gpu
