#include <algorithm>
#include <cstddef>
#include <vector>

// C (m x n) = alpha A (m x k) B (k x n), all by rows. A band of rows shares each pass over B.
void gemm_reference(float* c, const float* a, const float* b, int m, int n, int k, float alpha) {
  constexpr std::ptrdiff_t band = 8;
#pragma omp parallel for
  for (std::ptrdiff_t top = 0; top < m; top += band) {
    const std::ptrdiff_t height = std::min(band, m - top);
    std::vector<double> sums(height * n);
    for (std::ptrdiff_t i = 0; i < k; ++i) {
      for (std::ptrdiff_t y = 0; y < height; ++y) {
        const double factor = static_cast<double>(alpha) * a[(top + y) * k + i];
        for (int x = 0; x < n; ++x) sums[y * n + x] += factor * b[i * n + x];
      }
    }
    std::copy(sums.begin(), sums.end(), c + top * n);
  }
}
