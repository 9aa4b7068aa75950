#include <algorithm>
#include <vector>

#include "../stencil2d/reference.cpp"

void stencil2d_multi_reference(float* out, const float* in, int rows, int columns, int pitch,
                               int sweeps, int gpus, bool split) {
  std::vector<float> grid(in, in + std::size_t{1} * rows * pitch);
  std::vector<float> next(grid.size());
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    stencil2d_reference(next.data(), grid.data(), rows, columns, pitch);
    grid.swap(next);
  }
  for (int copy = 0; copy < (split ? 1 : gpus); ++copy)
    out = std::copy(grid.begin(), grid.end(), out);
}
