// y[i] = initial + x[0] + ... + x[i], by `prepare_scan` and then `scan`. x and y are aligned to 16
// bytes.
//
// In a single pass, `scan` has a block for each tile, which learns the sum of the tiles before it
// by decoupled look-back. In two passes, both kernels have the same grid and a block takes a run of
// tiles: the first kernel sums each run, and the second scans it.
#include "../common/floats.cuh"
#include "../common/warp.cuh"

constexpr int scan_warps = block_size / 32;
constexpr int warp_stride = 32 * vector_width;
constexpr int scan_tile = block_size * vector_width * vectors_per_thread;

// What a block tells the others. The sum and its meaning share one word, so that they arrive
// together with no fence. states[0] counts the tiles that were taken, and the blocks' follow.
using ScanState = unsigned long long;
enum class Covers : unsigned { nothing, own_part, all_so_far };

__device__ __forceinline__ void publish(ScanState* states, int part, Covers covers, float sum) {
  volatile ScanState* state = states + 1 + part;
  *state = static_cast<ScanState>(covers) << 32 | __float_as_uint(sum);
}

__device__ __forceinline__ ScanState peek(const ScanState* states, int part) {
  const volatile ScanState* state = states + 1 + part;
  return *state;
}

__device__ __forceinline__ Covers cover_of(ScanState state) { return Covers(state >> 32); }
__device__ __forceinline__ float sum_of(ScanState state) {
  return __uint_as_float(static_cast<unsigned>(state));
}

// A warp reads the states of 32 tiles at a time, until one covers all that came before.
__device__ __forceinline__ float look_back(const ScanState* states, int tile, int lane) {
  constexpr ScanState before_first = static_cast<ScanState>(Covers::all_so_far) << 32;
  float sum = 0;
  for (int other = tile - 1 - lane;;) {
    const ScanState state = other >= 0 ? peek(states, other) : before_first;
    const unsigned complete = __ballot_sync(whole_warp, cover_of(state) == Covers::all_so_far);
    const unsigned needed = complete ^ (complete - 1);  // up to the nearest complete lane, or all
    if (__ballot_sync(whole_warp, cover_of(state) == Covers::nothing) & needed) {
      if constexpr (pause_ns > 0) __nanosleep(pause_ns);
      continue;
    }
    if (needed >> lane & 1) sum += sum_of(state);
    if (complete != 0) return warp_sum(sum);
    other -= 32;
  }
}

// A thread's share of a tile. Each warp has a contiguous piece, and its lanes take turns in it.
struct TileShare {
  Floats<vector_width> vectors[vectors_per_thread];
  unsigned first;
  bool is_whole;

  __device__ __forceinline__ TileShare(const float* __restrict__ x, int n, int tile)
      : first(tile * scan_tile + threadIdx.x / 32 * warp_stride * vectors_per_thread +
              threadIdx.x % 32 * vector_width),
        is_whole(tile < n / scan_tile) {
    if (is_whole) {
#pragma unroll
      for (int v = 0; v < vectors_per_thread; ++v) {
        vectors[v] = load_floats<vector_width, streaming>(x + first + v * warp_stride);
      }
    } else {
      for_each([&](float& value, int offset) {
        value = offset < static_cast<int>(n - first) ? (x + first)[offset] : 0;
      });
    }
  }

  template <class Visit>
  __device__ __forceinline__ void for_each(Visit visit) {
#pragma unroll
    for (int v = 0; v < vectors_per_thread; ++v) {
#pragma unroll
      for (int i = 0; i < vector_width; ++i) visit(vectors[v].at[i], v * warp_stride + i);
    }
  }

  // Replaces the values with their prefix sums within the warp's piece, and returns its total.
  __device__ __forceinline__ float scan_within_warp(int lane) {
    float total = 0;
#pragma unroll
    for (int v = 0; v < vectors_per_thread; ++v) {
      auto& at = vectors[v].at;
#pragma unroll
      for (int i = 1; i < vector_width; ++i) at[i] += at[i - 1];
      const float through_lane = warp_inclusive_sum(at[vector_width - 1], lane);
      const float below = __shfl_up_sync(whole_warp, through_lane, 1);
      const float before = lane == 0 ? total : total + below;
#pragma unroll
      for (int i = 0; i < vector_width; ++i) at[i] += before;
      total += __shfl_sync(whole_warp, through_lane, 31);
    }
    return total;
  }

  __device__ __forceinline__ void store(float* __restrict__ y, int n) {
    if (is_whole) {
#pragma unroll
      for (int v = 0; v < vectors_per_thread; ++v) {
        store_floats<vector_width, streaming>(y + first + v * warp_stride, vectors[v]);
      }
    } else {
      for_each([&](float value, int offset) {
        if (offset < static_cast<int>(n - first)) (y + first)[offset] = value;
      });
    }
  }
};

// The first warp calls `sum_before(the tile's total)`, for what to add to the whole tile.
template <class SumBefore>
__device__ __forceinline__ void scan_one_tile(float* __restrict__ y, const float* __restrict__ x,
                                              int n, int tile, SumBefore sum_before) {
  __shared__ float warp_totals[scan_warps];
  __shared__ float warp_offsets[scan_warps];
  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;
  TileShare share(x, n, tile);
  const float warp_total = share.scan_within_warp(lane);
  if (lane == 0) warp_totals[warp] = warp_total;
  __syncthreads();
  if (warp == 0) {
    const float through_warp = warp_inclusive_sum(lane < scan_warps ? warp_totals[lane] : 0, lane);
    const float before = sum_before(__shfl_sync(whole_warp, through_warp, 31));
    if (lane == 0) warp_offsets[0] = before;
    if (lane + 1 < scan_warps) warp_offsets[lane + 1] = before + through_warp;
  }
  __syncthreads();
  const float offset = warp_offsets[warp];
  share.for_each([&](float& value, int) { value += offset; });
  share.store(y, n);
}

__device__ __forceinline__ int tile_count(int n) { return (n - 1) / scan_tile + 1; }

__device__ __forceinline__ int first_tile_of(int block, int n) {
  return static_cast<long long>(tile_count(n)) * block / gridDim.x;
}

__global__ void __launch_bounds__(block_size)
    prepare_scan(ScanState* states, const float* __restrict__ x, int n) {
  if constexpr (single_pass) {
    for (int i = blockIdx.x * block_size + threadIdx.x; i <= tile_count(n);
         i += gridDim.x * block_size) {
      states[i] = 0;
    }
  } else {
    __shared__ float warp_totals[scan_warps];
    float sum = 0;
    const int end = first_tile_of(blockIdx.x + 1, n);
    for (int tile = first_tile_of(blockIdx.x, n); tile < end; ++tile) {
      TileShare(x, n, tile).for_each([&](float value, int) { sum += value; });
    }
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) warp_totals[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x >= 32) return;
    sum = warp_sum(threadIdx.x < scan_warps ? warp_totals[threadIdx.x] : 0);
    if (threadIdx.x == 0) publish(states, blockIdx.x, Covers::own_part, sum);
  }
}

__global__ void __launch_bounds__(block_size)
    scan(float* __restrict__ y, const float* __restrict__ x, ScanState* states, int n,
         float initial) {
  const int lane = threadIdx.x % 32;
  if constexpr (single_pass) {
    // Tiles go to blocks in the order that they start, so a block waits only for running ones.
    __shared__ int taken;
    if (threadIdx.x == 0) taken = static_cast<int>(atomicAdd(states, 1ULL));
    __syncthreads();
    const int tile = taken;
    scan_one_tile(y, x, n, tile, [&](float total) {
      if (lane == 0) publish(states, tile, Covers::own_part, total);
      const float before = look_back(states, tile, lane);
      if (lane == 0) publish(states, tile, Covers::all_so_far, before + total);
      return initial + before;
    });
  } else {
    float carried = 0;
    if (threadIdx.x < 32) {
      for (int part = lane; part < blockIdx.x; part += 32) carried += sum_of(states[1 + part]);
      carried = initial + warp_sum(carried);
    }
    const int end = first_tile_of(blockIdx.x + 1, n);
    for (int tile = first_tile_of(blockIdx.x, n); tile < end; ++tile) {
      scan_one_tile(y, x, n, tile, [&](float total) {
        const float before = carried;
        carried += total;
        return before;
      });
    }
  }
}
