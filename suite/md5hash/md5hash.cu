// A key has at most eight bytes, so it is one 64-bit number, with its first byte lowest.
#include "../common/lanes.cuh"

using Key = unsigned long long;

__constant__ unsigned wanted[4];

// floor(2^32 |sin(step + 1)|)
__constant__ unsigned sines[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};

__device__ __forceinline__ unsigned message_word(Key key, int index) {
  const unsigned bytes = index == 0 ? key : index == 1 ? key >> 32 : 0;
  const unsigned end_mark = index == KEY_LENGTH / 4 ? 0x80U << (KEY_LENGTH % 4 * 8) : 0;
  return index == 14 ? 8 * KEY_LENGTH : bytes | end_mark;
}

template <int round>
__device__ __forceinline__ unsigned mix(unsigned x, unsigned y, unsigned z) {
  if constexpr (round == 0) return z ^ (x & (y ^ z));
  if constexpr (round == 1) return y ^ (z & (x ^ y));
  if constexpr (round == 2) return x ^ y ^ z;
  return y ^ (x | ~z);
}

// Sixteen steps, which take the message's words from `first_word` on, `word_stride` apart.
template <int round, int first_word, int word_stride>
__device__ __forceinline__ void run_round(uint4& state, Key key, int4 rotations) {
  const auto step = [&](unsigned& a, unsigned b, unsigned c, unsigned d, int i, int rotation) {
    const unsigned word = message_word(key, (first_word + word_stride * i) & 15);
    const unsigned sum = a + sines[16 * round + i] + word + mix<round>(b, c, d);
    a = b + __funnelshift_l(sum, sum, rotation);
  };
#pragma unroll(unroll_steps ? 4 : 1)
  for (int i = 0; i < 16; i += 4) {
    step(state.x, state.y, state.z, state.w, i, rotations.x);
    step(state.w, state.x, state.y, state.z, i + 1, rotations.y);
    step(state.z, state.w, state.x, state.y, i + 2, rotations.z);
    step(state.y, state.z, state.w, state.x, i + 3, rotations.w);
  }
}

__device__ __forceinline__ uint4 digest_of(Key key) {
  const uint4 start = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  uint4 state = start;
  run_round<0, 0, 1>(state, key, {7, 12, 17, 22});
  run_round<1, 1, 5>(state, key, {5, 9, 14, 20});
  run_round<2, 5, 3>(state, key, {4, 11, 16, 23});
  run_round<3, 0, 7>(state, key, {6, 10, 15, 21});
  return {start.x + state.x, start.y + state.y, start.z + state.z, start.w + state.w};
}

__device__ __noinline__ uint4 called_digest_of(Key key) { return digest_of(key); }

__device__ __forceinline__ Key first_key_of(unsigned unit) {
  Key key = 0;
#pragma unroll
  for (int byte = 1; byte < KEY_LENGTH; ++byte, unit /= BASE) key |= Key{unit % BASE} << (8 * byte);
  return key;
}

__global__ void __launch_bounds__(block_size)
    find_key(unsigned char* key, unsigned* checksum, unsigned units) {
  const unsigned first = (blockIdx.x * block_size + threadIdx.x) * units_per_thread;
  unsigned sum = 0;
#pragma unroll 1
  for (unsigned unit = first; unit < min(first + units_per_thread, units); ++unit) {
    const Key first_key = first_key_of(unit);
    int match = -1;
#pragma unroll key_unroll
    for (unsigned byte = 0; byte < BASE; ++byte) {
      const uint4 digest =
          inline_digest ? digest_of(first_key | byte) : called_digest_of(first_key | byte);
      sum += digest.x + digest.y + digest.z + digest.w;
      if (digest.x == wanted[0] && digest.y == wanted[1] && digest.z == wanted[2] &&
          digest.w == wanted[3])
        match = byte;
    }
    if (match < 0) continue;
    for (int byte = 0; byte < KEY_LENGTH; ++byte) key[byte] = (first_key | match) >> (8 * byte);
  }
  sum = sum_over_lanes<32>(sum);
  if (threadIdx.x % 32 == 0) atomicAdd(checksum, sum);
}
