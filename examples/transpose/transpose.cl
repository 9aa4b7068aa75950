// Each work-group moves one tile through local memory, so that it reads and writes along rows.
__kernel void transpose(__global float* out, __global const float* in, int n, __local float* held) {
  const int x = get_local_id(0);
  const int left = get_group_id(0) * tile;
  const int top = get_group_id(1) * tile;
  for (int y = get_local_id(1); y < tile; y += rows) {
    if (top + y < n && left + x < n) held[y * (tile + pad) + x] = in[(top + y) * n + left + x];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int y = get_local_id(1); y < tile; y += rows) {
    if (left + y < n && top + x < n) out[(left + y) * n + top + x] = held[x * (tile + pad) + y];
  }
}
