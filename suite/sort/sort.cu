// A stable radix sort of 32-bit keys with values, a byte at a time, lowest first.
//
// `count_digits` makes all four histograms in one reading. Each `sort_pass` then moves every pair
// once: a block orders its tile in shared memory, and learns where each digit's run goes by
// decoupled look-back.
#include "../common/warp.cuh"

constexpr int passes = 4;
constexpr int digits = 256;
constexpr int warps = block_size / 32;
constexpr int tile_size = block_size * keys_per_thread;
static_assert(block_size >= digits, "each digit needs a thread");

// How a warp finds the lanes that have the same digit.
enum class Match { ballots, instruction, shared_marks };
constexpr Match match = Match::match_by;

struct Counts {
  unsigned of_digit[passes][digits];
  unsigned tiles_taken[passes];
};

// There is a state for each pass, tile and digit. A count and its meaning share the word, so that
// they arrive together with no fence. It is 0 until the tile has counted.
constexpr unsigned own_count = 1U << 30;
constexpr unsigned end_of_run = 1U << 31;  // the place in the output after the tile's run
constexpr unsigned count_bits = own_count - 1;

__device__ __forceinline__ int tile_count(int n) { return (n - 1) / tile_size + 1; }
__device__ __forceinline__ unsigned digit_of(unsigned key, int pass) {
  return key >> 8 * pass & (digits - 1);
}

__global__ void __launch_bounds__(block_size) clear_scratch(Counts* counts, uint4* states, int n) {
  const int first = blockIdx.x * block_size + threadIdx.x;
  const int stride = gridDim.x * block_size;
  for (int i = first; i < passes * digits; i += stride)
    counts->of_digit[i / digits][i % digits] = 0;
  if (first < passes) counts->tiles_taken[first] = 0;
  for (int i = first; i < tile_count(n) * (passes * digits / 4); i += stride) states[i] = {};
}

__global__ void __launch_bounds__(block_size)
    count_digits(Counts* counts, const unsigned* __restrict__ keys, int n) {
  __shared__ unsigned of_digit[passes][digits];
  for (int i = threadIdx.x; i < passes * digits; i += block_size) {
    of_digit[i / digits][i % digits] = 0;
  }
  __syncthreads();
  const auto count = [&](unsigned key) {
#pragma unroll
    for (int pass = 0; pass < passes; ++pass) atomicAdd(&of_digit[pass][digit_of(key, pass)], 1U);
  };
  const int first = blockIdx.x * block_size + threadIdx.x;
  for (int i = first; i < n / 4; i += gridDim.x * block_size) {
    const uint4 four = reinterpret_cast<const uint4*>(keys)[i];
    count(four.x);
    count(four.y);
    count(four.z);
    count(four.w);
  }
  if (first < n % 4) count(keys[n - 1 - first]);
  __syncthreads();
  for (int i = threadIdx.x; i < passes * digits; i += block_size) {
    atomicAdd(&counts->of_digit[i / digits][i % digits], of_digit[i / digits][i % digits]);
  }
}

// The lanes whose digit is the caller's. `marks` has a word for each digit, 0 before and after.
__device__ __forceinline__ unsigned lanes_with(unsigned digit, unsigned* marks, int lane) {
  if constexpr (match == Match::instruction) {
    return __match_any_sync(whole_warp, digit);
  } else if constexpr (match == Match::ballots) {
    unsigned differing = 0;
#pragma unroll
    for (int bit = 0; bit < 8; ++bit) {
      const int spread = static_cast<int>(digit << (31 - bit)) >> 31;
      differing |= __ballot_sync(whole_warp, spread) ^ spread;
    }
    return ~differing;
  } else {
    atomicOr(&marks[digit], 1U << lane);
    __syncwarp();
    const unsigned lanes = marks[digit];
    __syncwarp();
    if (lanes >> lane == 1) marks[digit] = 0;
    __syncwarp();
    return lanes;
  }
}

// Thread d gives digit d's count, and gets the sum of the lower digits'. All threads must call it.
__device__ __forceinline__ unsigned count_below(unsigned count,
                                                unsigned (&warp_totals)[digits / 32]) {
  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;
  unsigned through = warp_inclusive_sum(count, lane);
  if (lane == 31 && warp < digits / 32) warp_totals[warp] = through;
  __syncthreads();
#pragma unroll
  for (int other = 0; other < digits / 32; ++other) {
    if (other < warp) through += warp_totals[other];
  }
  return through - count;
}

// Where a tile's run of one digit starts in the output. `states` is that digit's in tile 0, which
// never gives an `own_count`, so the walk ends there at the latest.
__device__ __forceinline__ unsigned look_back(const volatile unsigned* states, int tile) {
  unsigned start = 0;
  for (int nearest = tile - 1;; nearest -= look_back_tiles) {
    unsigned seen[look_back_tiles];
#pragma unroll
    for (int i = 0; i < look_back_tiles; ++i) seen[i] = states[max(nearest - i, 0) * digits];
#pragma unroll
    for (int i = 0; i < look_back_tiles; ++i) {
      while (seen[i] == 0) seen[i] = states[(nearest - i) * digits];
      start += seen[i] & count_bits;
      if (seen[i] & end_of_run) return start;
    }
  }
}

// Each warp has a contiguous piece of the tile, and its lanes take turns in it. The last tile is
// filled up with the greatest key, which stays behind the real ones.
__device__ __forceinline__ void load_share(unsigned (&share)[keys_per_thread],
                                           const unsigned* __restrict__ tile, int length) {
  const int first = threadIdx.x / 32 * 32 * keys_per_thread + threadIdx.x % 32;
#pragma unroll
  for (int i = 0; i < keys_per_thread; ++i) {
    share[i] = 32 * i < length - first ? tile[first + 32 * i] : ~0U;
  }
}

struct SharedTile {
  uint2 pairs[tile_size];
  unsigned next_place[warps][digits];  // in `pairs`; at first, the warp's count
  unsigned shift[digits];              // from a place in `pairs` to that in the output
  unsigned tile_totals[digits / 32];
  unsigned overall_totals[digits / 32];
  int tile;
};  // with Match::shared_marks, each warp's marks follow

template <int pass>
__global__ void __launch_bounds__(block_size, blocks_per_multiprocessor)
    sort_pass(unsigned* __restrict__ keys_out, unsigned* __restrict__ values_out,
              const unsigned* __restrict__ keys_in, const unsigned* __restrict__ values_in,
              Counts* counts, unsigned* all_states, int n) {
  extern __shared__ uint2 shared_memory[];
  SharedTile& shared = *reinterpret_cast<SharedTile*>(shared_memory);
  const int thread = threadIdx.x;
  const int lane = thread % 32;
  const bool has_digit = thread < digits;
  unsigned* const next_place = shared.next_place[thread / 32];
  unsigned* const marks = reinterpret_cast<unsigned*>(&shared + 1) + thread / 32 * digits;

  // Tiles go to blocks in the order that they start, so a block waits only for running ones.
  if (thread == 0) shared.tile = atomicAdd(&counts->tiles_taken[pass], 1U);
#pragma unroll
  for (int i = 0; i < digits; i += 32) {
    next_place[i + lane] = 0;
    if constexpr (match == Match::shared_marks) marks[i + lane] = 0;
  }
  __syncthreads();
  const int tile = shared.tile;
  const int length = n - tile * tile_size;
  volatile unsigned* const states = all_states + pass * tile_count(n) * digits + thread % digits;

  unsigned keys[keys_per_thread];
  unsigned values[keys_per_thread];
  load_share(keys, keys_in + tile * tile_size, length);
  load_share(values, values_in + tile * tile_size, length);
#pragma unroll
  for (int i = 0; i < keys_per_thread; ++i) atomicAdd(&next_place[digit_of(keys[i], pass)], 1U);
  __syncthreads();

  // The counts go out before the ranking, so that later tiles seldom wait for them.
  unsigned count = 0;
  if (has_digit) {
#pragma unroll
    for (int warp = 0; warp < warps; ++warp) count += shared.next_place[warp][thread];
    if (tile > 0) states[tile * digits] = own_count | count;
  }
  unsigned start = 0;
  if (tile == 0) {
    start = count_below(has_digit ? counts->of_digit[pass][thread] : 0, shared.overall_totals);
    if (has_digit) states[0] = end_of_run | (start + count);
  }
  const unsigned start_in_tile = count_below(count, shared.tile_totals);
  if (has_digit) {
    unsigned place = start_in_tile;
#pragma unroll
    for (int warp = 0; warp < warps; ++warp) {
      const unsigned of_warp = shared.next_place[warp][thread];
      shared.next_place[warp][thread] = place;
      place += of_warp;
    }
  }
  __syncthreads();

#pragma unroll
  for (int i = 0; i < keys_per_thread; ++i) {
    const unsigned digit = digit_of(keys[i], pass);
    const unsigned peers = lanes_with(digit, marks, lane);
    const int last_peer = 31 - __clz(peers);
    const int peers_below = __popc(peers & ((1U << lane) - 1));
    unsigned place = 0;
    if (lane == last_peer) place = atomicAdd(&next_place[digit], peers_below + 1U);
    place = __shfl_sync(whole_warp, place, last_peer) + peers_below;
    shared.pairs[place] = make_uint2(keys[i], values[i]);
  }

  if (has_digit) {
    if (tile > 0) {
      start = look_back(states, tile);
      states[tile * digits] = end_of_run | (start + count);
    }
    shared.shift[thread] = start - start_in_tile;
  }
  __syncthreads();

#pragma unroll
  for (int i = 0; i < keys_per_thread; ++i) {
    const int place = i * block_size + thread;
    const uint2 pair = shared.pairs[place];
    const unsigned to = place + shared.shift[digit_of(pair.x, pass)];
    if (place < length) {
      keys_out[to] = pair.x;
      values_out[to] = pair.y;
    }
  }
}
