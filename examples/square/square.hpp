// What the five models share: the computation, its check, and the way that it is timed.
#pragma once

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#ifdef __CUDACC__
#define ON_HOST_AND_DEVICE __host__ __device__
#else
#define ON_HOST_AND_DEVICE
#endif

using Element = std::uint32_t;

// A square of its residues fits an Element. It is a safe prime, so that repeated squaring keeps
// half of the residues distinct, however much work is asked for.
constexpr Element modulus = 65267;

ON_HOST_AND_DEVICE inline Element squared(Element value, int work) {
  for (int step = 0; step < work; ++step) value = value * value % modulus;
  return value;
}

// Never inlined, so that every model on the CPU runs the same loop.
[[gnu::noinline]] inline void square_range(const Element* x, Element* y, int count, int work) {
  for (int i = 0; i < count; ++i) y[i] = squared(x[i], work);
}

inline void fill_input(Element* x, int n) {
  for (int i = 0; i < n; ++i) x[i] = i % modulus;
}

inline Element power(Element base, Element exponent, Element divisor) {
  Element result = 1;
  for (; exponent > 0; exponent /= 2, base = base * base % divisor) {
    if (exponent % 2 == 1) result = result * base % divisor;
  }
  return result;
}

// The answer by another method, whose cost does not grow with the work: x to the power 2^work,
// with the exponent reduced by Fermat's little theorem.
inline void fill_answer(Element* y, int n, int work) {
  const Element exponent = power(2, work, modulus - 1);
  for (int i = 0; i < n; ++i) y[i] = power(i % modulus, exponent, modulus);
}

inline void check(const Element* y, const std::vector<Element>& answer) {
  const auto [wanted, got] = std::mismatch(answer.begin(), answer.end(), y);
  if (wanted == answer.end()) return;
  throw std::runtime_error("element " + std::to_string(got - y) + " is " + std::to_string(*got) +
                           ", not " + std::to_string(*wanted));
}

// One pass warms up. Short passes are noisier, so there are more of them.
inline int pass_count(int work) { return 1 + std::max(3, 63 / work); }

// Times passes of `square(x, y)`, checks every element of each, and prints the median.
template <class Square>
void measure(int n, int work, Square square) {
  using Clock = std::chrono::steady_clock;
  std::vector<Element> x(n), y(n), answer(n);
  fill_input(x.data(), n);
  fill_answer(answer.data(), n, work);
  std::vector<std::chrono::duration<double, std::milli>> times;
  for (int pass = 0; pass < pass_count(work); ++pass) {
    std::fill(y.begin(), y.end(), modulus);  // no residue, so a missed element shows
    const auto start = Clock::now();
    square(x.data(), y.data());
    if (pass > 0) times.push_back(Clock::now() - start);
    check(y.data(), answer);
  }
  std::sort(times.begin(), times.end());
  std::printf("%d elements right, in %.6f ms\n", n, times[times.size() / 2].count());
}

// The cap leaves room to step past the array's end in an int.
inline int positive(const char* word) {
  const char* const end = word + std::strlen(word);
  int value = 0;
  if (std::from_chars(word, end, value).ptr != end || value < 1 || value > 1 << 28) {
    throw std::runtime_error("'" + std::string(word) + "' is not a whole number from 1 to 2^28");
  }
  return value;
}

inline int report(const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
