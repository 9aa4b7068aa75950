void spmv_reference(float* y, const int* starts, const int* columns, const float* values,
                    const float* x, int n) {
  for (int row = 0; row < n; ++row) {
    double sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; ++at)
      sum += double{values[at]} * x[columns[at]];
    y[row] = static_cast<float>(sum);
  }
}
