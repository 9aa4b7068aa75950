void matmul_reference(float* c, const float* a, const float* b, int n) {
  for (int y = 0; y < n; ++y) {
    for (int x = 0; x < n; ++x) {
      double sum = 0;
      for (int k = 0; k < n; ++k) sum += (double)a[y * n + k] * b[k * n + x];
      c[y * n + x] = (float)sum;
    }
  }
}
