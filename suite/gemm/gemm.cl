// C (m x n) = alpha A (m x k) B (k x n), all by rows.
//
// A work-group computes a tile of C from slices of A and B in local memory. A work-item has
// thread_m adjacent rows of it, and in each row thread_vectors vectors, a work-group apart.
#include "../common/floats.cl"

#define TILE_M (block_size_y * thread_m)
#define TILE_N (block_size_x * thread_vectors * vector_width)

// The vector at (y, x) of a matrix, with zeros for what lies outside.
floats load_padded(__global const float* matrix, int y, int x, int height, int width) {
  const size_t first = (size_t)y * width + x;
  if (y < height && x + vector_width <= width) return load_floats(matrix + first);
  float lanes[vector_width];
  for (int i = 0; i < vector_width; ++i) {
    lanes[i] = y < height && x + i < width ? matrix[first + i] : 0;
  }
  return load_floats(lanes);
}

// Inlined for every vector of the result, it would double the time to compile.
__attribute__((noinline)) void store_clipped(floats value, __global float* matrix, int y, int x,
                                             int height, int width) {
  if (y >= height) return;
  const size_t first = (size_t)y * width + x;
  if (x + vector_width <= width) {
    store_floats(value, matrix + first);
    return;
  }
  float lanes[vector_width];
  store_floats(value, lanes);
  for (int i = 0; x + i < width; ++i) matrix[first + i] = lanes[i];
}

__kernel __attribute__((reqd_work_group_size(block_size_x, block_size_y, 1))) void gemm(
    __global float* restrict c, __global const float* restrict a, __global const float* restrict b,
    int m, int n, int k, float alpha) {
  __local float a_slice[TILE_M][tile_k + 1];  // padded, so that a column is spread over the banks
  __local floats b_slice[tile_k][TILE_N / vector_width];
  const int own_x = get_local_id(0);
  const int own_y = get_local_id(1);
  const int own = own_y * block_size_x + own_x;
  const int items = block_size_x * block_size_y;
  const int top = get_group_id(1) * TILE_M;
  const int left = get_group_id(0) * TILE_N;

  floats sums[thread_m][thread_vectors] = {{0}};
  for (int first = 0; first < k; first += tile_k) {
    for (int i = own; i < TILE_M * tile_k / vector_width; i += items) {
      const int y = i / (tile_k / vector_width);
      const int x = i % (tile_k / vector_width) * vector_width;
      store_floats(load_padded(a, top + y, first + x, m, k), &a_slice[y][x]);
    }
    for (int i = own; i < tile_k * TILE_N / vector_width; i += items) {
      const int y = i / (TILE_N / vector_width);
      const int v = i % (TILE_N / vector_width);
      b_slice[y][v] = load_padded(b, first + y, left + v * vector_width, k, n);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
    for (int depth = 0; depth < tile_k; ++depth) {
#pragma unroll
      for (int y = 0; y < thread_m; ++y) {
#pragma unroll
        for (int v = 0; v < thread_vectors; ++v) {
          sums[y][v] +=
              a_slice[own_y * thread_m + y][depth] * b_slice[depth][v * block_size_x + own_x];
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#pragma unroll
  for (int y = 0; y < thread_m; ++y) {
#pragma unroll
    for (int v = 0; v < thread_vectors; ++v) {
      store_clipped(alpha * sums[y][v], c, top + own_y * thread_m + y,
                    left + (v * block_size_x + own_x) * vector_width, m, n);
    }
  }
}
