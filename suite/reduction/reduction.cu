#include "../common/floats.cuh"
#include "../common/warp.cuh"

// Only thread 0 gets the sum.
__device__ __forceinline__ float sum_over_block(float own) {
  const int thread = threadIdx.x;
  if constexpr (use_shuffles) {
    __shared__ float of_warp[block_size / 32];
    own = warp_sum(own);
    if (thread % 32 == 0) of_warp[thread / 32] = own;
    __syncthreads();
    return thread < 32 ? warp_sum(thread < block_size / 32 ? of_warp[thread] : 0.0F) : 0.0F;
  } else {
    __shared__ float tree[block_size];
    tree[thread] = own;
#pragma unroll
    for (int half = block_size / 2; half > 0; half /= 2) {
      __syncthreads();
      if (thread < half) tree[thread] = own += tree[thread + half];
    }
    return own;
  }
}

// Each block sums its share of x, which is aligned to 16 bytes, into sums[blockIdx.x]. A second
// launch, of one block, sums those.
__global__ void __launch_bounds__(block_size)
    reduce(float* __restrict__ sums, const float* __restrict__ x, int n) {
  constexpr int stride = block_size * vector_width;
  constexpr int tile = stride * vectors_per_thread;
  const int whole_tiles = n / tile;
  float sum[vector_width] = {};
#pragma unroll 1
  for (int t = blockIdx.x; t < whole_tiles; t += gridDim.x) {
    const float* own = x + t * tile + threadIdx.x * vector_width;
    Floats<vector_width> loaded[vectors_per_thread];
#pragma unroll
    for (int v = 0; v < vectors_per_thread; ++v) {
      loaded[v] = load_floats<vector_width, streaming>(own + v * stride);
    }
#pragma unroll
    for (int v = 0; v < vectors_per_thread; ++v) {
#pragma unroll
      for (int i = 0; i < vector_width; ++i) sum[i] += loaded[v].at[i];
    }
  }
  for (unsigned i = whole_tiles * tile + blockIdx.x * block_size + threadIdx.x; i < n;
       i += gridDim.x * block_size) {
    sum[0] += x[i];
  }
#pragma unroll
  for (int i = 1; i < vector_width; ++i) sum[0] += sum[i];
  const float total = sum_over_block(sum[0]);
  if (threadIdx.x == 0) sums[blockIdx.x] = total;
}
