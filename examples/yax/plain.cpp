void yax(double* result, const double* y, const double* a, const double* x, int n, int m) {
  double sum = 0;
  for (long j = 0; j < n; ++j) {
    double row = 0;
    for (int i = 0; i < m; ++i) row += a[j * m + i] * x[i];
    sum += y[j] * row;
  }
  *result = sum;
}

// With all ones, the result is n * m: 4194304 at the usual size.
bool is_right(const double* result, int n, int m) { return *result == static_cast<double>(n) * m; }
