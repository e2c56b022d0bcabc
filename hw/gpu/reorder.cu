#include "hw/gpu/reorder.h"

namespace wiretwin::hw::gpu {
namespace {

__global__ void claim_slots(Reorder job) { claim(job, blockIdx.x * kThreadsPerBlock + threadIdx.x); }

__global__ void __launch_bounds__(kThreadsPerBlock) gather_slots(Reorder job) {
  gather(job, blockIdx.x, threadIdx.x);
}

}  // namespace

void launch(const Reorder& job, CUstream_st* stream) {
  claim_slots<<<job.claim_blocks(), kThreadsPerBlock, 0, stream>>>(job);
  gather_slots<<<job.gather_blocks(), kThreadsPerBlock, 0, stream>>>(job);
}

}  // namespace wiretwin::hw::gpu
