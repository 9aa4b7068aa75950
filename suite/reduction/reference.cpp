void reduction_reference(float* sum, const float* x, int n) {
  double total = 0;
  for (int i = 0; i < n; ++i) total += x[i];
  *sum = static_cast<float>(total);
}
