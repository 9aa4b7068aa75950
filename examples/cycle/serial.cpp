#include <cmath>

void find_potentials(float* potential, const float* x, const float* y, int n) {
  for (int i = 0; i < n; ++i) {
    float sum = 0;
    for (int j = 0; j < n; ++j) {
      const float dx = x[i] - x[j];
      const float dy = y[i] - y[j];
      sum += 1 / std::sqrt(dx * dx + dy * dy + 0.01f);
    }
    potential[i] = sum;
  }
}
