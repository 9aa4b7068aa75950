#include "../common/floats.cl"

// c = a + 1.75 b. A work-item's vectors are adjacent, as suits a CPU, or a work-group apart.
__kernel void triad(__global float* restrict c, __global const float* restrict a,
                    __global const float* restrict b, int n) {
  const size_t tile = block_size * vectors_per_thread * vector_width;
  const size_t start = get_group_id(0) * tile;
  const size_t own = get_local_id(0);
  if (start + tile > n) {
    for (size_t i = start + own; i < n; i += block_size) c[i] = a[i] + 1.75f * b[i];
    return;
  }
#pragma unroll
  for (int v = 0; v < vectors_per_thread; ++v) {
    const size_t vector = adjacent ? own * vectors_per_thread + v : v * block_size + own;
    const size_t i = start + vector * vector_width;
    store_floats(load_floats(a + i) + 1.75f * load_floats(b + i), c + i);
  }
}
