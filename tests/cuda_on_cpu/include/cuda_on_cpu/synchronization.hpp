#pragma once

// Barriers, and what the lanes of a warp do together.

#include "interface.hpp"

namespace cuda_on_cpu {

inline Word pick(const Word* values, unsigned present, int source) {
  return present >> source & 1 ? values[source] : ~Word{0};
}

inline Word match(const Word* values, unsigned present, int source) {
  unsigned same = 0;
  for (int i = 0; i < warpSize; ++i) same |= unsigned{values[i] == values[source]} << i;
  return same & present;
}

inline Word ballot(const Word* values, unsigned present, int) {
  unsigned yes = 0;
  for (int i = 0; i < warpSize; ++i) yes |= unsigned{values[i] != 0} << i;
  return yes & present;
}

template <char operation>
Word reduce(const Word* values, unsigned present, int) {
  long long total = values[__builtin_ctz(present)];
  while (present &= present - 1) {
    const long long next = values[__builtin_ctz(present)];
    if (operation == '+') total += next;
    if (operation == '|') total |= next;
    if (operation == '&') total &= next;
    if (operation == '^') total ^= next;
    if (operation == '<' ? next < total : operation == '>' && next > total) total = next;
  }
  return total;
}

template <class T>
Word word_of(T value) {
  Word word = 0;
  __builtin_memcpy(&word, &value, sizeof value);
  return word;
}

template <class T>
T shuffle(unsigned mask, T value, int source) {
  const Word word = meet_warp(mask, pick, word_of(value), source);
  __builtin_memcpy(&value, &word, sizeof value);
  return value;
}

}  // namespace cuda_on_cpu

inline void __syncthreads(int line = __builtin_LINE()) { cuda_on_cpu::meet_block(line, false); }
inline int __syncthreads_count(int vote, int line = __builtin_LINE()) {
  return cuda_on_cpu::meet_block(line, vote).yes;
}
inline int __syncthreads_or(int vote, int line = __builtin_LINE()) {
  return cuda_on_cpu::meet_block(line, vote).yes > 0;
}
inline int __syncthreads_and(int vote, int line = __builtin_LINE()) {
  const auto [yes, all] = cuda_on_cpu::meet_block(line, vote);
  return yes == all;
}
inline void __syncwarp(unsigned mask = ~0U) { cuda_on_cpu::meet_warp(mask, nullptr, 0, 0); }

inline void __threadfence() { asm volatile("" ::: "memory"); }
inline void __threadfence_block() { __threadfence(); }
inline void __threadfence_system() { __threadfence(); }
inline void __nanosleep(unsigned) { __threadfence(); }
inline void __trap() { cuda_on_cpu::trap(); }
inline long long clock64() { return cuda_on_cpu::nanoseconds(); }

// A thread always runs alone.
inline unsigned __activemask() { return 1U << cuda_on_cpu::lane(); }

template <class T>
auto __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  return cuda_on_cpu::shuffle(mask, +value,
                              (cuda_on_cpu::lane() & -width) | (source & (width - 1)));
}
template <class T>
auto __shfl_up_sync(unsigned mask, T value, unsigned step, int width = warpSize) {
  const unsigned lane = cuda_on_cpu::lane();
  step %= warpSize;
  return cuda_on_cpu::shuffle(mask, +value, lane % width >= step ? lane - step : lane);
}
template <class T>
auto __shfl_down_sync(unsigned mask, T value, unsigned step, int width = warpSize) {
  const unsigned lane = cuda_on_cpu::lane();
  step %= warpSize;
  return cuda_on_cpu::shuffle(mask, +value,
                              lane % width + step < unsigned(width) ? lane + step : lane);
}
template <class T>
auto __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize) {
  const int lane = cuda_on_cpu::lane();
  const int source = lane ^ (bits & (warpSize - 1));
  return cuda_on_cpu::shuffle(mask, +value, source <= (lane | (width - 1)) ? source : lane);
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return cuda_on_cpu::meet_warp(mask, cuda_on_cpu::ballot, vote, 0);
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

template <class T>
unsigned __match_any_sync(unsigned mask, T value) {
  return cuda_on_cpu::meet_warp(mask, cuda_on_cpu::match, cuda_on_cpu::word_of(value),
                                cuda_on_cpu::lane());
}

#define CUDA_ON_CPU_REDUCE(name, operation)                                      \
  template <class T>                                                             \
  auto name(unsigned mask, T value) {                                            \
    return decltype(+value)(                                                     \
        cuda_on_cpu::meet_warp(mask, cuda_on_cpu::reduce<operation>, value, 0)); \
  }
CUDA_ON_CPU_REDUCE(__reduce_add_sync, '+')
CUDA_ON_CPU_REDUCE(__reduce_min_sync, '<')
CUDA_ON_CPU_REDUCE(__reduce_max_sync, '>')
CUDA_ON_CPU_REDUCE(__reduce_or_sync, '|')
CUDA_ON_CPU_REDUCE(__reduce_and_sync, '&')
CUDA_ON_CPU_REDUCE(__reduce_xor_sync, '^')
#undef CUDA_ON_CPU_REDUCE
