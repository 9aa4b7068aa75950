#include <math.h>

void power(float* x, const float* a, float* y, int n, int rounds) {
  while (rounds-- > 0) {
    double squares = 0;
    for (long row = 0; row < n; ++row) {
      double sum = 0;
      for (int i = 0; i < n; ++i) sum += (double)a[row * n + i] * x[i];
      y[row] = (float)sum;
      squares += sum * sum;
    }
    for (int i = 0; i < n; ++i) x[i] = (float)(y[i] / sqrt(squares));
  }
}
