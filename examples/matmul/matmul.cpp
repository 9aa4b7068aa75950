// C = A * B on square row-major float matrices, for any n.
#include <algorithm>

namespace {

// Adds to a tile of C that is held in registers, over one panel of A and B.
void add_tile(float* c, const float* a, const float* b, int n, int depth) {
  float sum[rows][columns] = {};
  for (int k = 0; k < depth; ++k) {
    for (int y = 0; y < rows; ++y) {
#pragma omp simd
      for (int x = 0; x < columns; ++x) sum[y][x] += a[y * n + k] * b[k * n + x];
    }
  }
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) c[y * n + x] += sum[y][x];
  }
}

// The same for what is left at the matrix's edges.
void add_edge(float* c, const float* a, const float* b, int n, int depth, int height, int width) {
  for (int y = 0; y < height; ++y) {
    for (int k = 0; k < depth; ++k) {
      for (int x = 0; x < width; ++x) c[y * n + x] += a[y * n + k] * b[k * n + x];
    }
  }
}

}  // namespace

void matmul(float* c, const float* a, const float* b, int n) {
  constexpr int band = 48;  // rows of C that one thread takes at a time
#pragma omp parallel for schedule(dynamic)
  for (int top = 0; top < n; top += band) {
    const int bottom = std::min(top + band, n);
    std::fill(c + top * n, c + bottom * n, 0.0F);
    for (int k = 0; k < n; k += panel) {
      const int depth = std::min(panel, n - k);
      for (int x = 0; x < n; x += columns) {
        for (int y = top; y < bottom; y += rows) {
          const int height = std::min(rows, bottom - y);
          const int width = std::min(columns, n - x);
          if (height == rows && width == columns) {
            add_tile(c + y * n + x, a + y * n + k, b + k * n + x, n, depth);
          } else {
            add_edge(c + y * n + x, a + y * n + k, b + k * n + x, n, depth, height, width);
          }
        }
      }
    }
  }
}
