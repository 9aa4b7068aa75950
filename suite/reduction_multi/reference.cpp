#include <algorithm>

#include "../reduction/reference.cpp"

void reduction_multi_reference(float* sums, const float* x, int n, int gpus, bool split) {
  reduction_reference(sums, x, n);
  if (!split) std::fill(sums + 1, sums + gpus, sums[0]);
}
