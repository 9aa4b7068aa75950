void scan_reference(float* y, const float* x, int n, float initial) {
  double sum = initial;
  for (int i = 0; i < n; ++i) {
    sum += x[i];
    y[i] = static_cast<float>(sum);
  }
}
