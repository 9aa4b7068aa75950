// What the three programs share: the size argument, the verdict, random bits and parallel scans.
// Nothing here or in them asks for a thread's number or a team's size, so any team will do.
#pragma once

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

struct SizeArgument {
  const char* name;
  int least;
  int most;
  int fallback;
};

// Exits with status 2 unless the command line is empty or holds one size within the limits.
inline int read_size(int argc, char** argv, const SizeArgument& argument) {
  if (argc < 2) return argument.fallback;
  const std::string_view text = argv[1];
  int size = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), size);
  const bool is_number = error == std::errc() && end == text.end();
  if (argc == 2 && is_number && size >= argument.least && size <= argument.most) return size;
  std::fprintf(stderr, "usage: %s [%s]\n%s must be one whole number from %d to %d (default %d)\n",
               argv[0], argument.name, argument.name, argument.least, argument.most,
               argument.fallback);
  std::exit(2);
}

// Call it outside parallel regions only, since it may exit.
inline void require(bool holds, const char* otherwise) {
  if (holds) return;
  std::fprintf(stderr, "wrong answer: %s\n", otherwise);
  std::exit(1);
}

// Number `position` of the SplitMix64 sequence: it does not depend on which thread asks, or when.
inline std::uint64_t random_bits(std::uint64_t position) {
  std::uint64_t bits = (position + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// Relaxed order is enough throughout, as the end of a region publishes what was written in it.
inline constexpr auto relaxed = std::memory_order_relaxed;

template <typename Number>
void raise_atomically(Number& target, Number value) {
  const std::atomic_ref<Number> shared(target);
  Number seen = shared.load(relaxed);
  while (seen < value && !shared.compare_exchange_weak(seen, value, relaxed)) {
  }
}

inline constexpr std::size_t scan_block = 2048;

inline std::vector<int> sum_blocks(const std::vector<int>& values) {
  std::vector<int> sums((values.size() + scan_block - 1) / scan_block);
#pragma omp parallel for
  for (std::size_t block = 0; block < sums.size(); ++block) {
    const std::size_t end = std::min(values.size(), (block + 1) * scan_block);
    int sum = 0;
    for (std::size_t i = block * scan_block; i < end; ++i) sum += values[i];
    sums[block] = sum;
  }
  return sums;
}

// Replaces each of `count` values by `start` plus those before it, and returns the whole sum.
inline int scan_serially(int* values, std::size_t count, int start) {
  for (std::size_t i = 0; i < count; ++i) {
    const int value = values[i];
    values[i] = start;
    start += value;
  }
  return start;
}

inline void scan_blocks(std::vector<int>& values, const std::vector<int>& starts) {
#pragma omp parallel for
  for (std::size_t block = 0; block < starts.size(); ++block) {
    const std::size_t first = block * scan_block;
    scan_serially(&values[first], std::min(scan_block, values.size() - first), starts[block]);
  }
}

// Turns n counts into n + 1 offsets, of which the last is the total.
inline std::vector<int> offsets_from(std::vector<int> counts) {
  counts.push_back(0);
  std::vector<int> starts = sum_blocks(counts);
  scan_serially(starts.data(), starts.size(), 0);
  scan_blocks(counts, starts);
  return counts;
}

// A fingerprint of an answer, to compare one run with another.
inline std::uint32_t checksum(const std::vector<int>& values) {
  std::uint32_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (std::size_t i = 0; i < values.size(); ++i) {
    sum += static_cast<std::uint32_t>(random_bits((i << 32) + values[i]));
  }
  return sum;
}
