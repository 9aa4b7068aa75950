#include <math.h>

void euclidean_norm(double* norm, const double* x, int n) {
  long double sum = 0;
  for (int i = 0; i < n; ++i) sum += x[i] * x[i];
  *norm = sqrt((double)sum);
}
