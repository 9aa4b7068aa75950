#include <algorithm>

#include "../common/floats.hpp"

// c = a + 1.75 b. OMP_SCHEDULE says how the threads share the chunks.
void triad(float* c, const float* a, const float* b, int n, int chunk) {
  constexpr float scale = 1.75F;
  constexpr int step = vector_width * unroll_factor;
#pragma omp parallel for schedule(runtime)
  for (long first = 0; first < n; first += chunk) {
    const long end = std::min<long>(first + chunk, n);
    long i = first;
    for (; i + step <= end; i += step) {
#pragma GCC unroll 16
      for (int v = 0; v < step; v += vector_width) {
        store_floats(c + i + v, load_floats(a + i + v) + scale * load_floats(b + i + v));
      }
    }
    for (; i < end; ++i) c[i] = a[i] + scale * b[i];
  }
}
