// y^T A x, with A by rows.
#include <algorithm>
#include <cstring>

namespace {

using Doubles [[gnu::vector_size(vector_width * sizeof(double))]] = double;

Doubles load_doubles(const double* from) {
  Doubles doubles;
  std::memcpy(&doubles, from, sizeof doubles);
  return doubles;
}

// The terms of `height` rows, which share each load of x.
template <int height>
double sum_rows(const double* y, const double* a, const double* x, long columns) {
  constexpr int step = vector_width * accumulators;
  Doubles chains[height][accumulators] = {};
  long i = 0;
  for (; i + step <= columns; i += step) {
#pragma GCC unroll 16
    for (int v = 0; v < accumulators; ++v) {
      const long at = i + v * vector_width;
      const Doubles factors = load_doubles(x + at);
#pragma GCC unroll 16
      for (int row = 0; row < height; ++row) {
        chains[row][v] += load_doubles(a + row * columns + at) * factors;
      }
    }
  }
  Doubles weighted = {};
#pragma GCC unroll 16
  for (int row = 0; row < height; ++row) {
#pragma GCC unroll 16
    for (int v = 0; v < accumulators; ++v) weighted += y[row] * chains[row][v];
  }
  double sum = 0;
  for (int lane = 0; lane < vector_width; ++lane) sum += weighted[lane];
  for (; i < columns; ++i) {
    for (int row = 0; row < height; ++row) sum += y[row] * a[row * columns + i] * x[i];
  }
  return sum;
}

}  // namespace

// OMP_SCHEDULE says how the threads share the bands of rows.
void yax(double* result, const double* y, const double* a, const double* x, int rows, int columns,
         int band) {
  double sum = 0;
#pragma omp parallel for schedule(runtime) reduction(+ : sum)
  for (long top = 0; top < rows; top += band) {
    const long bottom = std::min<long>(top + band, rows);
    long row = top;
    for (; row + rows_at_once <= bottom; row += rows_at_once) {
      sum += sum_rows<rows_at_once>(y + row, a + row * columns, x, columns);
    }
    for (; row < bottom; ++row) sum += sum_rows<1>(y + row, a + row * columns, x, columns);
  }
  *result = sum;
}
