// Groups of adjacent threads that share one result. `lanes` is a power of two, up to 32.
#pragma once

// Every thread gets its group's sum. The whole warp must call it together.
template <int lanes, class T>
__device__ __forceinline__ T sum_over_lanes(T own) {
#pragma unroll
  for (int step = lanes / 2; step > 0; step /= 2) own += __shfl_xor_sync(~0U, own, step);
  return own;
}
