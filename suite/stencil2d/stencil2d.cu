// One sweep of a nine-point stencil. Rows are `pitch` floats apart and aligned to 16 bytes. The
// grid's outermost cells, and the padding, are copied.
#include "../common/floats.cuh"
#include "../common/warp.cuh"

// Where a thread gets the cells that other threads also need.
enum class Source { cache, shuffles, shared_tile };
constexpr Source source = Source::neighbours_from;

constexpr int tile_columns = block_size_x * vector_width;
constexpr int tile_rows = block_size_y * rows_per_thread;

// A thread's cells in one row, and one more on each side.
struct Span {
  float left;
  Floats<vector_width> own;
  float right;

  __device__ __forceinline__ float beside(int i) const {
    return (i == 0 ? left : own.at[i - 1]) + (i == vector_width - 1 ? right : own.at[i + 1]);
  }
};

// A place outside the grid reads as the nearest inside. Only cells that are copied see those.
struct ClampedGrid {
  const float* __restrict__ cells;
  int rows;
  int pitch;

  __device__ __forceinline__ const float* row(int y) const {
    return cells + static_cast<long long>(min(max(y, 0), rows - 1)) * pitch;
  }
  __device__ __forceinline__ float cell(int y, int x) const {
    return row(y)[min(max(x, 0), pitch - 1)];
  }
  __device__ __forceinline__ Floats<vector_width> vector(int y, int x) const {
    return load_floats<vector_width>(row(y) + min(x, pitch - vector_width));
  }
};

using Spans = Span[rows_per_thread + 2];

__device__ __forceinline__ void load_through_cache(Spans& spans, ClampedGrid grid, int y, int x) {
#pragma unroll
  for (int r = 0; r < rows_per_thread + 2; ++r) {
    spans[r] = {grid.cell(y - 1 + r, x - 1), grid.vector(y - 1 + r, x),
                grid.cell(y - 1 + r, x + vector_width)};
  }
}

__device__ __forceinline__ void load_with_shuffles(Spans& spans, ClampedGrid grid, int y, int x) {
  const int lane = threadIdx.x % 32;
  const bool is_at_end = lane == 0 || lane == 31;
  float beyond[rows_per_thread + 2];
#pragma unroll
  for (int r = 0; r < rows_per_thread + 2; ++r) {
    spans[r].own = grid.vector(y - 1 + r, x);
    beyond[r] = is_at_end ? grid.cell(y - 1 + r, lane == 0 ? x - 1 : x + vector_width) : 0;
  }
#pragma unroll
  for (int r = 0; r < rows_per_thread + 2; ++r) {
    const float left = __shfl_up_sync(whole_warp, spans[r].own.at[vector_width - 1], 1);
    const float right = __shfl_down_sync(whole_warp, spans[r].own.at[0], 1);
    spans[r].left = lane == 0 ? beyond[r] : left;
    spans[r].right = lane == 31 ? beyond[r] : right;
  }
}

__device__ __forceinline__ void load_through_tile(Spans& spans, ClampedGrid grid, int x) {
  // The halo is a vector wide, which keeps the rest aligned.
  constexpr int shared_columns = source == Source::shared_tile ? block_size_x + 2 : 1;
  __shared__ Floats<vector_width> tile[tile_rows + 2][shared_columns];
  const int top = blockIdx.y * tile_rows - 1;
  const int column = threadIdx.x + 1;
#pragma unroll
  for (int first = 0; first < tile_rows + 2; first += block_size_y) {
    const int r = first + threadIdx.y;
    if (first + block_size_y > tile_rows + 2 && r >= tile_rows + 2) break;
    tile[r][column] = grid.vector(top + r, x);
    if (column == 1) tile[r][0].at[vector_width - 1] = grid.cell(top + r, x - 1);
    if (column == block_size_x) tile[r][column + 1].at[0] = grid.cell(top + r, x + vector_width);
  }
  __syncthreads();
#pragma unroll
  for (int r = 0; r < rows_per_thread + 2; ++r) {
    const Floats<vector_width>* own = &tile[threadIdx.y * rows_per_thread + r][column];
    spans[r] = {own[-1].at[vector_width - 1], *own, own[1].at[0]};
  }
}

__global__ void __launch_bounds__(block_size_x* block_size_y)
    stencil2d(float* __restrict__ out, const float* __restrict__ in, int rows, int columns,
              int pitch) {
  const int x = blockIdx.x * tile_columns + threadIdx.x * vector_width;
  const int top = blockIdx.y * tile_rows + threadIdx.y * rows_per_thread;
  const ClampedGrid grid{in, rows, pitch};
  Spans spans;
  if constexpr (source == Source::cache) load_through_cache(spans, grid, top, x);
  if constexpr (source == Source::shuffles) load_with_shuffles(spans, grid, top, x);
  if constexpr (source == Source::shared_tile) load_through_tile(spans, grid, x);
#pragma unroll
  for (int r = 0; r < rows_per_thread; ++r) {
    const int y = top + r;
    const Span &above = spans[r], &level = spans[r + 1], &below = spans[r + 2];
    Floats<vector_width> result;
#pragma unroll
    for (int i = 0; i < vector_width; ++i) {
      const float sides = level.beside(i) + above.own.at[i] + below.own.at[i];
      const float corners = above.beside(i) + below.beside(i);
      const float mixed = 0.25F * level.own.at[i] + 0.15F * sides + 0.05F * corners;
      const bool is_inner = y > 0 && y < rows - 1 && x + i > 0 && x + i < columns - 1;
      result.at[i] = is_inner ? mixed : level.own.at[i];
    }
    if (y < rows && x < pitch) {
      store_floats<vector_width, streaming>(out + static_cast<long long>(y) * pitch + x, result);
    }
  }
}
