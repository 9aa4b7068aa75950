// Random numbers for set-up functions. The standard distributions differ between libraries, and
// inputs must be the same on every machine.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

// SplitMix64.
class Random {
 public:
  // From 0 to bound - 1.
  int below(int bound) { return static_cast<int>((next() >> 32) * bound >> 32); }

  // From low to high, both included.
  int between(int low, int high) { return low + below(high - low + 1); }

  // In [0, 1), and a multiple of 2^-16, so that small sums and multiples are exact.
  float fraction() { return static_cast<float>(below(1 << 16)) / (1 << 16); }

  void shuffle(std::vector<int>& items) {
    for (int i = static_cast<int>(items.size()); i > 1; --i)
      std::swap(items[i - 1], items[below(i)]);
  }

 private:
  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint64_t state_ = 0;
};
