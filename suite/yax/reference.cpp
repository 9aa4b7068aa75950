// A has `rows` rows of `columns` elements.
void yax_reference(double* result, const double* y, const double* a, const double* x, int rows,
                   int columns) {
  long double sum = 0;
  for (long row = 0; row < rows; ++row) {
    long double dot = 0;
    for (int i = 0; i < columns; ++i) dot += a[row * columns + i] * x[i];
    sum += y[row] * dot;
  }
  *result = static_cast<double>(sum);
}
