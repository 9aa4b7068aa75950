// Sums across a warp. All of its lanes must call them together.
#pragma once

#include "lanes.cuh"

constexpr unsigned whole_warp = 0xffffffffU;

// Every lane gets the sum.
template <class T>
__device__ __forceinline__ T warp_sum(T own) {
  return sum_over_lanes<32>(own);
}

// A lane gets the sum of its own value and those of the lanes below it.
template <class T>
__device__ __forceinline__ T warp_inclusive_sum(T own, int lane) {
#pragma unroll
  for (int step = 1; step < 32; step *= 2) {
    const T below = __shfl_up_sync(whole_warp, own, step);
    if (lane >= step) own += below;
  }
  return own;
}
