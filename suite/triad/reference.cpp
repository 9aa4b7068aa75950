void triad_reference(float* c, const float* a, const float* b, int n) {
  for (int i = 0; i < n; ++i) c[i] = static_cast<float>(a[i] + 1.75 * b[i]);
}
