#include <algorithm>
#include <cstddef>

#include "../scan/reference.cpp"

void scan_multi_reference(float* y, const float* x, int n, int gpus, bool split) {
  scan_reference(y, x, n, 0);
  for (std::ptrdiff_t copy = 1; !split && copy < gpus; ++copy) std::copy_n(y, n, y + copy * n);
}
