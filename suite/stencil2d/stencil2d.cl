// One sweep of a nine-point stencil. Rows are `pitch` floats apart. The grid's outermost cells, and
// the padding, are copied.
#include "../common/floats.cl"

// Takes floats or vectors.
#define WEIGH(centre, sides, corners) (0.25f * (centre) + 0.15f * (sides) + 0.05f * (corners))
#define BESIDE(at) (load_floats((at) - 1) + load_floats((at) + 1))

float one_cell(__global const float* at, int y, int x, int rows, int columns, int pitch) {
  if (y == 0 || y == rows - 1 || x == 0 || x >= columns - 1) return *at;
  return WEIGH(*at, at[-1] + at[1] + at[-pitch] + at[pitch],
               at[-pitch - 1] + at[-pitch + 1] + at[pitch - 1] + at[pitch + 1]);
}

// A work-item slides a window of three rows down its strip. At the border it goes cell by cell.
__kernel void stencil2d(__global float* restrict out, __global const float* restrict in, int rows,
                        int columns, int pitch) {
  const int left = get_global_id(0) * vector_width;
  const int top = get_global_id(1) * rows_per_thread;
  if (top == 0 || top + rows_per_thread >= rows || left == 0 || left + vector_width >= columns) {
    for (int y = top; y < min(top + rows_per_thread, rows); ++y) {
      for (int x = left; x < min(left + vector_width, pitch); ++x) {
        const size_t i = (size_t)y * pitch + x;
        out[i] = one_cell(in + i, y, x, rows, columns, pitch);
      }
    }
    return;
  }
  size_t i = (size_t)top * pitch + left;
  floats above = load_floats(in + i - pitch), beside_above = BESIDE(in + i - pitch);
  floats level = load_floats(in + i), beside_level = BESIDE(in + i);
#pragma unroll
  for (int r = 0; r < rows_per_thread; ++r, i += pitch) {
    const floats below = load_floats(in + i + pitch), beside_below = BESIDE(in + i + pitch);
    store_floats(WEIGH(level, beside_level + above + below, beside_above + beside_below), out + i);
    above = level;
    level = below;
    beside_above = beside_level;
    beside_level = beside_below;
  }
}
