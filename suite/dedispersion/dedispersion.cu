// Samples are bytes, and are handled four to a word: a funnel shift takes a delayed word out of two
// aligned ones, and two additions add all four of its samples.
#include "../common/pack.cuh"

constexpr int threads = block_size_x * block_size_y;
constexpr int block_words = block_size_x * words_per_thread;
constexpr int block_measures = block_size_y * measures_per_thread;
constexpr int word_stride = strided_words ? block_size_x : 1;
constexpr int measure_stride = strided_measures ? block_size_y : 1;

// Keeps 16 warps on a multiprocessor, unless a thread's sums would then spill.
constexpr int resident_blocks =
    threads < 512 && words_per_thread * measures_per_thread <= 12 ? 512 / threads : 1;

// So many bytes cannot overflow 16 bits.
constexpr int channels_per_batch = 256;

struct PackedSums {
  unsigned odd;    // of bytes 1 and 3, in 16 bits each
  unsigned whole;  // of whole words, modulo 2^32; without the odd bytes, that leaves the even ones

  __device__ void add(unsigned word) {
    odd += __byte_perm(word, 0, 0x4341);
    whole += word;
  }

  __device__ void move_to(Pack<unsigned, 4>& sums) {
    const unsigned even = whole - (odd << 8);
    sums.at[0] += even & 0xffff;
    sums.at[1] += odd & 0xffff;
    sums.at[2] += even >> 16;
    sums.at[3] += odd >> 16;
    odd = whole = 0;
  }
};

// In whole words of a channel.
__device__ __forceinline__ unsigned word_delay(unsigned measure, unsigned shift) {
  return measure * shift >> 18;
}

struct Tile {
  int first_word;  // within the block's
  unsigned measure[measures_per_thread];
  PackedSums packed[measures_per_thread][words_per_thread];

  // words[origin] is the block's first word of the channel, with no delay.
  __device__ void add_channel(const unsigned* words, int origin, unsigned shift) {
#pragma unroll
    for (int m = 0; m < measures_per_thread; ++m) {
      const unsigned* delayed =
          words + static_cast<int>(origin + first_word + word_delay(measure[m], shift));
      const unsigned bits = (measure[m] * shift >> 13) & 24;
#pragma unroll
      for (int w = 0; w < words_per_thread; ++w) {
        packed[m][w].add(
            __funnelshift_r(delayed[w * word_stride], delayed[w * word_stride + 1], bits));
      }
    }
  }
};

// A shift is under one sample, so the block's delays differ by less than its number of measures.
template <int stage_size>
__device__ __forceinline__ void add_staged(Tile& tile, const unsigned* words,
                                           const unsigned short* shifts, int begin, int end,
                                           int word_pitch) {
  constexpr int window = block_words + block_measures / 4 + 2;
  constexpr int warps = threads / 32;
  __shared__ unsigned windows[stage_size * window];
  __shared__ int2 places[stage_size];  // each channel's origin in `windows`, and its shift
  const int thread = threadIdx.y * block_size_x + threadIdx.x;
  for (int start = begin; start < end; start += stage_size) {
    const int count = min(end - start, stage_size);
    for (int c = thread / 32; c < count; c += warps) {
      const int shift = shifts[start + c];
      const int skipped = word_delay(blockIdx.y * block_measures, shift);
      const unsigned* from = words + ((start + c) * word_pitch + skipped + thread % 32);
#pragma unroll 8
      for (int i = 0; i < window; i += 32) {
        if (i + thread % 32 < window) windows[c * window + i + thread % 32] = from[i];
      }
      if (thread % 32 == 0) places[c] = make_int2(c * window - skipped, shift);
    }
    __syncthreads();
#pragma unroll channel_unroll
    for (int c = 0; c < count; ++c) tile.add_channel(windows, places[c].x, places[c].y);
    __syncthreads();
  }
}

__global__ void __launch_bounds__(threads, resident_blocks)
    dedispersion(unsigned* __restrict__ out, const unsigned* __restrict__ signal,
                 const unsigned short* __restrict__ shifts, int measures, int samples, int channels,
                 int pitch) {
  const int first_measure =
      blockIdx.y * block_measures + threadIdx.y * (strided_measures ? 1 : measures_per_thread);
  const unsigned* words = signal + blockIdx.x * block_words;
  Tile tile = {};
  tile.first_word = threadIdx.x * (strided_words ? 1 : words_per_thread);
#pragma unroll
  for (int m = 0; m < measures_per_thread; ++m)
    tile.measure[m] = min(first_measure + m * measure_stride, measures - 1);

  Pack<unsigned, 4> sums[measures_per_thread][words_per_thread] = {};
  for (int begin = 0; begin < channels; begin += channels_per_batch) {
    const int end = min(begin + channels_per_batch, channels);
    if constexpr (staged_channels > 0) {
      add_staged<staged_channels>(tile, words, shifts, begin, end, pitch / 4);
    } else {
#pragma unroll channel_unroll
      for (int c = begin; c < end; ++c) tile.add_channel(words, c * (pitch / 4), shifts[c]);
    }
#pragma unroll
    for (int m = 0; m < measures_per_thread; ++m) {
#pragma unroll
      for (int w = 0; w < words_per_thread; ++w) tile.packed[m][w].move_to(sums[m][w]);
    }
  }

#pragma unroll
  for (int m = 0; m < measures_per_thread; ++m) {
    const int measure = first_measure + m * measure_stride;
    if (measure >= measures) break;
#pragma unroll
    for (int w = 0; w < words_per_thread; ++w) {
      const int word = blockIdx.x * block_words + tile.first_word + w * word_stride;
      store_in_row(out + measure * samples, 4 * word, samples, sums[m][w]);
    }
  }
}
