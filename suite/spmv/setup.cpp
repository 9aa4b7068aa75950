#include <algorithm>
#include <set>
#include <stdexcept>
#include <vector>

#include "../common/random.hpp"

namespace {

// From half the mean to one and a half times it, with exactly that mean.
std::vector<int> row_lengths(int n, int mean, Random& random) {
  if (mean + mean / 2 > n) throw std::invalid_argument("the longest row needs more than n columns");
  std::vector<int> lengths(n, mean);
  for (int row = 0; row + 1 < n; row += 2) {
    const int moved = random.between(0, mean / 2);
    lengths[row] += moved;
    lengths[row + 1] -= moved;
  }
  random.shuffle(lengths);
  return lengths;
}

}  // namespace

// Columns ascend within a row. Numbers are in [0.5, 1.5), so that every term shows in its sum.
void make_csr(int* starts, int* columns, float* values, float* x, int n) {
  Random random;
  int at = 0;
  for (const int length : row_lengths(n, MEAN_LENGTH, random)) {
    std::set<int> chosen;
    while (static_cast<int>(chosen.size()) < length) chosen.insert(random.below(n));
    for (const int column : chosen) {
      columns[at] = column;
      values[at++] = 0.5F + random.fraction();
    }
    *++starts = at;
  }
  std::generate_n(x, n, [&] { return 0.5F + random.fraction(); });
}

// Padded rows are counted in groups of four entries. Padding is the zeros that buffers start with.
void make_all_formats(int* starts, int* columns, float* values, int* padded_starts,
                      int* padded_columns, float* padded_values, int* ellpack_lengths,
                      int* ellpack_columns, float* ellpack_values, float* x, float* x_texture,
                      int n, int pitch) {
  make_csr(starts, columns, values, x, n);
  std::copy_n(x, n, x_texture);
  for (int row = 0; row < n; ++row) {
    const int length = ellpack_lengths[row] = starts[row + 1] - starts[row];
    padded_starts[row + 1] = padded_starts[row] + (length + 3) / 4;
    for (int k = 0; k < length; ++k) {
      const int padded = 4 * padded_starts[row] + k;
      padded_columns[padded] = ellpack_columns[k * pitch + row] = columns[starts[row] + k];
      padded_values[padded] = ellpack_values[k * pitch + row] = values[starts[row] + k];
    }
  }
}
