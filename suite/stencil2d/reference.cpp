#include <cstddef>

// Rows are `pitch` floats apart. The grid's outermost cells, and the padding, are copied.
void stencil2d_reference(float* out, const float* in, int rows, int columns, int pitch) {
  constexpr double weights[3][3] = {{0.05, 0.15, 0.05}, {0.15, 0.25, 0.15}, {0.05, 0.15, 0.05}};
#pragma omp parallel for
  for (std::ptrdiff_t y = 0; y < rows; ++y) {
    for (int x = 0; x < pitch; ++x) {
      if (y == 0 || y == rows - 1 || x == 0 || x >= columns - 1) {
        out[y * pitch + x] = in[y * pitch + x];
        continue;
      }
      double sum = 0;
      for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
          sum += weights[dy + 1][dx + 1] * in[(y + dy) * pitch + x + dx];
        }
      }
      out[y * pitch + x] = static_cast<float>(sum);
    }
  }
}
