#include <cmath>
#include <numeric>
#include <vector>

void expdist_reference(double* overlap, const double* a, const double* a_variances, int m,
                       const double* b, const double* b_variances, int n) {
  std::vector<double> rows(m);
#pragma omp parallel for
  for (int i = 0; i < m; ++i) {
    double sum = 0;
    for (int j = 0; j < n; ++j) {
      const double dx = a[2 * i] - b[2 * j];
      const double dy = a[2 * i + 1] - b[2 * j + 1];
      const double variance = a_variances[i] + b_variances[j];
      sum += std::exp(-(dx * dx + dy * dy) / (2 * variance)) / variance;
    }
    rows[i] = sum;
  }
  *overlap = std::accumulate(rows.begin(), rows.end(), 0.0);
}
