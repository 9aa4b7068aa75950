// C (m x n) = alpha A (m x k) B (k x n), all by rows.
//
// A thread takes a tile of C. It packs slices of A and B, tile_k deep, into strips in the order
// that they are read, and multiplies each pair of strips in registers.
#include <algorithm>
#include <vector>

#include "../common/floats.hpp"

namespace {

constexpr int strip_columns = strip_vectors * vector_width;

// Element (i, depth) of the source is at i * stride + depth * depth_stride. The last strip is
// filled up with zeros.
template <int breadth>
void pack(float* strips, const float* source, int length, int depths, long stride,
          long depth_stride) {
  for (int first = 0; first < length; first += breadth) {
    const int present = length - first;
    for (int depth = 0; depth < depths; ++depth, strips += breadth) {
      const float* from = source + first * stride + depth * depth_stride;
      if (present >= breadth) {
        for (int i = 0; i < breadth; ++i) strips[i] = from[i * stride];
      } else {
        for (int i = 0; i < breadth; ++i) strips[i] = i < present ? from[i * stride] : 0;
      }
    }
  }
}

// Adds to C, of which `height` rows and `width` columns are left.
void add_product(float* c, long n, int height, int width, const float* a_strip,
                 const float* b_strip, int depths, float alpha) {
  Floats sums[strip_rows][strip_vectors] = {};
  for (int depth = 0; depth < depths; ++depth, a_strip += strip_rows, b_strip += strip_columns) {
#pragma GCC unroll 16
    for (int y = 0; y < strip_rows; ++y) {
#pragma GCC unroll 16
      for (int v = 0; v < strip_vectors; ++v) {
        sums[y][v] += a_strip[y] * load_floats(b_strip + v * vector_width);
      }
    }
  }
  float product[strip_rows][strip_columns];
#pragma GCC unroll 16
  for (int y = 0; y < strip_rows; ++y) {
#pragma GCC unroll 16
    for (int v = 0; v < strip_vectors; ++v) store_floats(&product[y][v * vector_width], sums[y][v]);
  }
  for (int y = 0; y < std::min(height, strip_rows); ++y) {
    for (int x = 0; x < std::min(width, strip_columns); ++x) c[y * n + x] += alpha * product[y][x];
  }
}

}  // namespace

void gemm(float* c, const float* a, const float* b, int m, int n, int k, float alpha, int tile_m,
          int tile_n, int tile_k) {
#pragma omp parallel
  {
    static thread_local std::vector<float> a_strips, b_strips;
    a_strips.resize((tile_m + strip_rows) * tile_k);
    b_strips.resize((tile_n + strip_columns) * tile_k);
#pragma omp for collapse(2) schedule(dynamic)
    for (long top = 0; top < m; top += tile_m) {
      for (long left = 0; left < n; left += tile_n) {
        const int height = std::min<long>(tile_m, m - top);
        const int width = std::min<long>(tile_n, n - left);
        for (int y = 0; y < height; ++y) std::fill_n(c + (top + y) * n + left, width, 0.0F);
        for (long first = 0; first < k; first += tile_k) {
          const int depths = std::min<long>(tile_k, k - first);
          pack<strip_rows>(a_strips.data(), a + top * k + first, height, depths, k, 1);
          pack<strip_columns>(b_strips.data(), b + first * n + left, width, depths, 1, n);
          for (int x = 0; x < width; x += strip_columns) {
            for (int y = 0; y < height; y += strip_rows) {
              add_product(c + (top + y) * n + left + x, n, height - y, width - x,
                          &a_strips[y * depths], &b_strips[x * depths], depths, alpha);
            }
          }
        }
      }
    }
  }
}
