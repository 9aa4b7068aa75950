// A block holds a region of the grid in registers, a tile to a thread, and advances it several
// steps. Each step spoils one more ring of cells, so regions overlap by a halo that is not stored.
// Threads trade the sides of their tiles by shuffles, and the tops and bottoms by shared memory.
#include "../common/pack.cuh"

using Row = Pack<float, tile_x>;

constexpr int halo_x = (steps_per_launch + tile_x - 1) / tile_x * tile_x;  // keeps rows aligned
constexpr int halo_y = steps_per_launch;
constexpr int stored_x = block_size_x * tile_x - 2 * halo_x;
constexpr int stored_y = block_size_y * tile_y - 2 * halo_y;

// Left alone, ptxas takes so many registers that no second block can load while one computes.
constexpr int threads = block_size_x * block_size_y;
constexpr int resident_blocks = threads < 512 ? 512 / threads : 1;

// A cell's next temperature is a weighted sum, plus a constant.
struct Weights {
  float own, along_x, along_y, power, constant;
};

// Beyond an edge lies the grid's mirror image. It stays one as it evolves, so no heat crosses, and
// the steps need no test for edges.
__device__ __noinline__ int mirrored(int i, int length) {
  while (i < 0 || i >= length) i = (i < 0 ? -1 : 2 * length - 1) - i;
  return i;
}

__device__ __forceinline__ void load_tiles(Row (&cells)[tile_y], Row (&heat)[tile_y],
                                           const float* __restrict__ in,
                                           const float* __restrict__ power, int left, int top,
                                           int width, int height) {
  if (width % tile_x == 0 && left >= 0 && left < width && top >= 0 && top + tile_y <= height) {
#pragma unroll
    for (int y = 0; y < tile_y; ++y) {
      cells[y] = *reinterpret_cast<const Row*>(in + (top + y) * width + left);
      heat[y] = *reinterpret_cast<const Row*>(power + (top + y) * width + left);
    }
    return;
  }
  int columns[tile_x];
  int rows[tile_y];
#pragma unroll
  for (int x = 0; x < tile_x; ++x) columns[x] = mirrored(left + x, width);
#pragma unroll
  for (int y = 0; y < tile_y; ++y) rows[y] = mirrored(top + y, height);
#pragma unroll
  for (int y = 0; y < tile_y; ++y) {
#pragma unroll
    for (int x = 0; x < tile_x; ++x) {
      cells[y].at[x] = in[rows[y] * width + columns[x]];
      heat[y].at[x] = power[rows[y] * width + columns[x]];
    }
  }
}

__device__ __forceinline__ Row advanced(Row own, Row above, Row below, Row heat, Weights weights) {
  const float left = __shfl_up_sync(~0U, own.at[tile_x - 1], 1, block_size_x);
  const float right = __shfl_down_sync(~0U, own.at[0], 1, block_size_x);
  Row next;
#pragma unroll
  for (int x = 0; x < tile_x; ++x) {
    const float beside = (x > 0 ? own.at[x - 1] : left) + (x + 1 < tile_x ? own.at[x + 1] : right);
    next.at[x] = heat.at[x] + weights.own * own.at[x] + weights.along_x * beside +
                 weights.along_y * (above.at[x] + below.at[x]);
  }
  return next;
}

__global__ void __launch_bounds__(threads, resident_blocks)
    advance(float* __restrict__ out, const float* __restrict__ in, const float* __restrict__ power,
            int width, int height, int steps, Weights weights) {
  // Odd and even steps have their own, so that a step needs one barrier.
  __shared__ Row tops[2][block_size_y][block_size_x];
  __shared__ Row bottoms[2][block_size_y][block_size_x];
  __shared__ Row shared_heat[power_in_shared_memory ? tile_y : 1][block_size_y][block_size_x];

  const int tx = threadIdx.x;
  const int ty = threadIdx.y;
  const int inner_x = tx * tile_x - halo_x;
  const int inner_y = ty * tile_y - halo_y;
  const int left = blockIdx.x * stored_x + inner_x;
  const int top = blockIdx.y * stored_y + inner_y;

  Row cells[tile_y];
  Row heat[tile_y];
  load_tiles(cells, heat, in, power, left, top, width, height);
#pragma unroll
  for (int y = 0; y < tile_y; ++y) {
#pragma unroll
    for (float& gain : heat[y].at) gain = weights.power * gain + weights.constant;
    if constexpr (power_in_shared_memory) shared_heat[y][ty][tx] = heat[y];
  }

#pragma unroll step_unroll
  for (int step = 0; step < steps; ++step) {
    tops[step & 1][ty][tx] = cells[0];
    bottoms[step & 1][ty][tx] = cells[tile_y - 1];
    __syncthreads();
    Row above = bottoms[step & 1][max(ty - 1, 0)][tx];
    const Row under_tile = tops[step & 1][min(ty + 1, block_size_y - 1)][tx];
#pragma unroll
    for (int y = 0; y < tile_y; ++y) {
      const Row own = cells[y];
      cells[y] = advanced(own, above, y + 1 < tile_y ? cells[y + 1] : under_tile,
                          power_in_shared_memory ? shared_heat[y][ty][tx] : heat[y], weights);
      above = own;
    }
  }

  if (inner_x < 0 || inner_x >= stored_x) return;
#pragma unroll
  for (int y = 0; y < tile_y; ++y) {
    if (inner_y + y >= 0 && inner_y + y < stored_y && top + y < height) {
      store_in_row(out + (top + y) * width, left, width, cells[y]);
    }
  }
}

void hotspot(float* last, float* scratch, const float* first, const float* power, int width,
             int height, int steps, float from_power, float along_x, float along_y,
             float to_ambient, float ambient) {
  const Weights weights = {1 - 2 * along_x - 2 * along_y - to_ambient, along_x, along_y, from_power,
                           to_ambient * ambient};
  const dim3 grid((width + stored_x - 1) / stored_x, (height + stored_y - 1) / stored_y);
  const dim3 block(block_size_x, block_size_y);
  const float* in = first;
  for (int remaining = steps; remaining > 0; remaining -= steps_per_launch) {
    const int later_launches = (remaining - 1) / steps_per_launch;
    float* out = later_launches % 2 == 0 ? last : scratch;
    advance<<<grid, block>>>(out, in, power, width, height,
                             later_launches > 0 ? steps_per_launch : remaining, weights);
    in = out;
  }
}
