// MD5 (RFC 1321) on the host, for messages that fit one block.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

using Digest = std::array<std::uint32_t, 4>;

inline const std::array<std::uint32_t, 64> md5_sines = [] {
  std::array<std::uint32_t, 64> table{};
  for (int i = 0; i < 64; ++i)
    table[i] = static_cast<std::uint32_t>(std::fabs(std::sin(i + 1.0)) * 0x1p32);
  return table;
}();

// The length is at most 55.
inline Digest md5(const unsigned char* message, int length) {
  std::uint32_t words[16] = {};
  for (int i = 0; i < length; ++i) words[i / 4] |= std::uint32_t{message[i]} << (i % 4 * 8);
  words[length / 4] |= 0x80U << (length % 4 * 8);
  words[14] = 8 * length;

  constexpr int rotations[4][4] = {
      {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  constexpr Digest start = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  auto [a, b, c, d] = start;
#pragma GCC unroll 64
  for (int i = 0; i < 64; ++i) {
    const std::uint32_t mixed[] = {(b & c) | (~b & d), (b & d) | (c & ~d), b ^ c ^ d, c ^ (b | ~d)};
    const int word[] = {i, 5 * i + 1, 3 * i + 5, 7 * i};
    const std::uint32_t sum = a + mixed[i / 16] + md5_sines[i] + words[word[i / 16] % 16];
    const int bits = rotations[i / 16][i % 4];
    a = d;
    d = c;
    c = b;
    b += sum << bits | sum >> (32 - bits);
  }
  return {start[0] + a, start[1] + b, start[2] + c, start[3] + d};
}
