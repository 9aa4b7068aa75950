void spmv(float* y, const int* starts, const int* columns, const float* values, const float* x,
          int n, int chunk) {
#pragma omp parallel for schedule(dynamic, chunk)
  for (int row = 0; row < n; ++row) {
    float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(lanes)
    for (int at = starts[row]; at < starts[row + 1]; ++at) sum += values[at] * x[columns[at]];
    y[row] = sum;
  }
}
