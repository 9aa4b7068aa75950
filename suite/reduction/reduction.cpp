#include <algorithm>

#include "../common/floats.hpp"

// Several accumulators hide the latency of an addition.
static float sum_of(const float* x, long length) {
  constexpr int step = vector_width * accumulators;
  Floats chains[accumulators] = {};
  long i = 0;
  for (; i + step <= length; i += step) {
#pragma GCC unroll 16
    for (int v = 0; v < accumulators; ++v) chains[v] += load_floats(x + i + v * vector_width);
  }
#pragma GCC unroll 16
  for (int v = 1; v < accumulators; ++v) chains[0] += chains[v];
  float sum = 0;
  for (int lane = 0; lane < vector_width; ++lane) sum += chains[0][lane];
  for (; i < length; ++i) sum += x[i];
  return sum;
}

// OMP_SCHEDULE says how the threads share the chunks.
void reduce(float* sum, const float* x, int n, int chunk) {
  float total = 0;
#pragma omp parallel for schedule(runtime) reduction(+ : total)
  for (long first = 0; first < n; first += chunk) {
    total += sum_of(x + first, std::min<long>(chunk, n - first));
  }
  *sum = total;
}
