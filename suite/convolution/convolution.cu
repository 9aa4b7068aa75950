// A block copies its part of the image to shared memory. A thread has a tile of adjacent outputs,
// and reads each row of pixels under it into registers once, for all the outputs that use it.
#include "../common/pack.cuh"

constexpr int border = FILTER_SIZE - 1;
constexpr int pack_size = tile_x % 4 == 0 ? 4 : tile_x % 2 == 0 ? 2 : 1;
constexpr int packs_per_tile = tile_x / pack_size;
constexpr int border_packs = (border + pack_size - 1) / pack_size;
constexpr int staged_packs = block_size_x * packs_per_tile + border_packs;
constexpr int staged_rows = block_size_y * tile_y + border;
constexpr int threads = block_size_x * block_size_y;

using Pixels = Pack<float, pack_size>;
using Staged = Pixels[staged_rows][staged_packs + pad_rows];

__constant__ float weights[FILTER_SIZE * FILTER_SIZE];

// A warp copies a row at a time. What lies past the image feeds only outputs that are not stored.
__device__ __forceinline__ void stage(Staged& staged, const float* image, int width, int height) {
  constexpr int columns = staged_packs * pack_size;
  constexpr int loads_per_row = (columns + 31) / 32;
  constexpr int rows_in_flight = loads_per_row < 12 ? 12 / loads_per_row : 1;
  const int thread = threadIdx.y * block_size_x + threadIdx.x;
  const int lane = thread % 32;
  const int left = blockIdx.x * block_size_x * tile_x;
  const int top = blockIdx.y * block_size_y * tile_y;
  const int present = min(columns, width - left);
#pragma unroll rows_in_flight
  for (int start = 0; start < staged_rows; start += threads / 32) {
    const int y = start + thread / 32;
    const float* from = image + (min(top + y, height - 1) * width + left + lane);
    float* to = reinterpret_cast<float*>(staged) + y * (staged_packs + pad_rows) * pack_size + lane;
#pragma unroll
    for (int x = 0; x < columns; x += 32) {
      const float pixel = x + lane >= present ? 0 : use_read_only_cache ? __ldg(from + x) : from[x];
      if (x + lane < columns && y < staged_rows) to[x] = pixel;
    }
  }
}

__global__ void __launch_bounds__(threads, 1)
    convolution(float* out, const float* image, int width, int height) {
  __shared__ Staged staged;
  stage(staged, image, width + border, height + border);
  __syncthreads();

  Pixels sums[tile_y][packs_per_tile] = {};
#pragma unroll(unroll_rows ? tile_y + border : 1)
  for (int row = 0; row < tile_y + border; ++row) {
    Pixels pixels[packs_per_tile + border_packs];
#pragma unroll
    for (int p = 0; p < packs_per_tile + border_packs; ++p) {
      pixels[p] = staged[threadIdx.y * tile_y + row][threadIdx.x * packs_per_tile + p];
    }
#pragma unroll
    for (int y = 0; y < tile_y; ++y) {
      if (row < y || row > y + border) continue;
#pragma unroll
      for (int tap = 0; tap < FILTER_SIZE; ++tap) {
        const float weight = weights[(row - y) * FILTER_SIZE + tap];
#pragma unroll
        for (int x = 0; x < tile_x; ++x) {
          sums[y][x / pack_size].at[x % pack_size] +=
              weight * pixels[(x + tap) / pack_size].at[(x + tap) % pack_size];
        }
      }
    }
  }

  const int left = (blockIdx.x * block_size_x + threadIdx.x) * tile_x;
  const int top = (blockIdx.y * block_size_y + threadIdx.y) * tile_y;
#pragma unroll
  for (int y = 0; y < tile_y; ++y) {
    if (top + y >= height) break;
#pragma unroll
    for (int p = 0; p < packs_per_tile; ++p) {
      store_in_row(out + (top + y) * width, left + p * pack_size, width, sums[y][p]);
    }
  }
}
