#include "../common/floats.cl"

// Each work-group sums its share of x into sums[its number]. A second launch, of one group, sums
// those. A work-item's vectors are adjacent, as suits a CPU, or a whole launch apart.
__kernel void reduce(__global float* restrict sums, __global const float* restrict x, int n) {
  const size_t vectors = n / vector_width;
  const size_t item = get_global_id(0);
  const size_t items = get_global_size(0);
  const size_t end = adjacent ? vectors * (item + 1) / items : vectors;
  const size_t step = adjacent ? 1 : items;
  size_t v = adjacent ? vectors * item / items : item;

  floats chains[accumulators] = {0};
  for (; v + (accumulators - 1) * step < end; v += accumulators * step) {
#pragma unroll
    for (int i = 0; i < accumulators; ++i) {
      chains[i] += load_floats(x + (v + i * step) * vector_width);
    }
  }
  for (; v < end; v += step) chains[0] += load_floats(x + v * vector_width);
#pragma unroll
  for (int i = 1; i < accumulators; ++i) chains[0] += chains[i];

  float lanes[vector_width];
  store_floats(chains[0], lanes);
  float sum = 0;
  for (int i = 0; i < vector_width; ++i) sum += lanes[i];
  for (size_t i = vectors * vector_width + item; i < n; i += items) sum += x[i];

  __local float tree[block_size];
  const int own = get_local_id(0);
  tree[own] = sum;
  for (int active = block_size / 2; active > 0; active /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < active) tree[own] += tree[own + active];
  }
  if (own == 0) sums[get_group_id(0)] = tree[0];
}
