#pragma once

// A block stages `threads` stars at a time in shared memory.
template <int threads, int unrolled>
__global__ void potentials_by_blocks(float* potential, const float* x, const float* y, int n) {
  __shared__ float2 staged[threads];
  const int i = blockIdx.x * threads + threadIdx.x;
  const float2 own = {x[min(i, n - 1)], y[min(i, n - 1)]};
  float sum = 0;
  for (int first = 0; first < n; first += threads) {
    const int j = first + threadIdx.x;
    staged[threadIdx.x] = j < n ? float2{x[j], y[j]} : float2{1e18f, 0};  // too far to count
    __syncthreads();
#pragma unroll unrolled
    for (int k = 0; k < threads; ++k) {
      const float dx = own.x - staged[k].x;
      const float dy = own.y - staged[k].y;
      sum += rsqrtf(dx * dx + dy * dy + 0.01f);
    }
    __syncthreads();
  }
  if (i < n) potential[i] = sum;
}
