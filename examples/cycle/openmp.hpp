#pragma once

#include <algorithm>
#include <cmath>

// A thread takes `tile` stars at a time, which the compiler puts in vectors.
template <int tile>
void potentials_by_tiles(float* potential, const float* x, const float* y, int n) {
#pragma omp parallel for
  for (int first = 0; first < n; first += tile) {
    float own_x[tile];
    float own_y[tile];
    float sums[tile] = {};
    for (int k = 0; k < tile; ++k) {
      own_x[k] = x[std::min(first + k, n - 1)];
      own_y[k] = y[std::min(first + k, n - 1)];
    }
    for (int j = 0; j < n; ++j) {
#pragma omp simd
      for (int k = 0; k < tile; ++k) {
        const float dx = own_x[k] - x[j];
        const float dy = own_y[k] - y[j];
        sums[k] += 1 / std::sqrt(dx * dx + dy * dy + 0.01f);
      }
    }
    std::copy_n(sums, std::min(tile, n - first), potential + first);
  }
}
