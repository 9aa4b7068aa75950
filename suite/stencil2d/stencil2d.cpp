// One sweep of a nine-point stencil. Rows are `pitch` floats apart. The grid's outermost cells, and
// the padding, are copied.
#include <algorithm>

#include "../common/floats.hpp"

namespace {

// A Cells is a float or a vector of them. A window of three rows slides down `height` rows.
template <class Cells, int height>
void sweep_strip(float* out, const float* in, long pitch) {
  const auto load = [](const float* from) {
    Cells cells;
    std::memcpy(&cells, from, sizeof cells);
    return cells;
  };
  const auto beside = [&](const float* at) { return load(at - 1) + load(at + 1); };
  Cells above = load(in - pitch), beside_above = beside(in - pitch);
  Cells level = load(in), beside_level = beside(in);
#pragma GCC unroll 16
  for (int y = 0; y < height; ++y) {
    const Cells below = load(in + (y + 1) * pitch), beside_below = beside(in + (y + 1) * pitch);
    const Cells result = 0.25F * level + 0.15F * (beside_level + above + below) +
                         0.05F * (beside_above + beside_below);
    std::memcpy(out + y * pitch, &result, sizeof result);
    above = level;
    level = below;
    beside_above = beside_level;
    beside_level = beside_below;
  }
}

template <int height>
void sweep_rows(float* out, const float* in, int columns, long pitch) {
  const int end = std::max(columns - 1, 1);
  int x = 1;
  for (; x + vector_width <= end; x += vector_width) {
    sweep_strip<Floats, height>(out + x, in + x, pitch);
  }
  for (; x < end; ++x) sweep_strip<float, height>(out + x, in + x, pitch);
  for (long row = 0; row < height * pitch; row += pitch) {
    out[row] = in[row];
    std::copy(in + row + end, in + row + pitch, out + row + end);
  }
}

}  // namespace

// OMP_SCHEDULE says how the threads share the bands of rows.
void stencil2d(float* out, const float* in, int rows, int columns, int pitch, int band) {
  const long last = rows - 1;
  std::copy_n(in, pitch, out);
  std::copy_n(in + last * pitch, pitch, out + last * pitch);
#pragma omp parallel for schedule(runtime)
  for (long top = 1; top < last; top += band) {
    const long bottom = std::min(top + band, last);
    long y = top;
    for (; y + rows_at_once <= bottom; y += rows_at_once) {
      sweep_rows<rows_at_once>(out + y * pitch, in + y * pitch, columns, pitch);
    }
    for (; y < bottom; ++y) sweep_rows<1>(out + y * pitch, in + y * pitch, columns, pitch);
  }
}
