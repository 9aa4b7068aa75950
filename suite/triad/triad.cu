#include "../common/floats.cuh"

// c = a + 1.75 b, on arrays that are aligned to 16 bytes.
__global__ void __launch_bounds__(block_size)
    triad(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b, int n) {
  constexpr float scale = 1.75F;
  constexpr int stride = block_size * vector_width;
  constexpr int tile = stride * vectors_per_thread;
  const int whole_tiles = n / tile;
#pragma unroll 1
  for (int t = blockIdx.x; t < whole_tiles; t += gridDim.x) {
    const int first = t * tile + threadIdx.x * vector_width;
    Floats<vector_width> sum[vectors_per_thread], scaled[vectors_per_thread];
#pragma unroll
    for (int v = 0; v < vectors_per_thread; ++v) {
      sum[v] = load_floats<vector_width, streaming>(a + first + v * stride);
      scaled[v] = load_floats<vector_width, streaming>(b + first + v * stride);
    }
#pragma unroll
    for (int v = 0; v < vectors_per_thread; ++v) {
#pragma unroll
      for (int i = 0; i < vector_width; ++i) sum[v].at[i] += scale * scaled[v].at[i];
      store_floats<vector_width, streaming>(c + first + v * stride, sum[v]);
    }
  }
  if (blockIdx.x == gridDim.x - 1) {
    for (unsigned i = whole_tiles * tile + threadIdx.x; i < n; i += block_size) {
      c[i] = a[i] + scale * b[i];
    }
  }
}
