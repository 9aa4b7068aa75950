#include <random>

// Compressed rows of uneven length, with at most `longest` entries each.
void make_matrix(int* starts, int* columns, int n, int longest) {
  std::minstd_rand random;
  for (int row = 0; row < n; ++row) {
    starts[row + 1] = starts[row] + 1 + static_cast<int>(random() % longest);
    for (int at = starts[row]; at < starts[row + 1]; ++at)
      columns[at] = static_cast<int>(random() % n);
  }
}

void multiply(float* y, const int* starts, const int* columns, const float* values, const float* x,
              int n) {
  for (int row = 0; row < n; ++row) {
    double sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; ++at)
      sum += double{values[at]} * x[columns[at]];
    y[row] = static_cast<float>(sum);
  }
}
