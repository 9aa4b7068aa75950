#pragma once

#include "../reduction/reduction.cu"
#include "parts.cuh"

// Gives the part the sum of x to work out, and returns where on its GPU that will be.
inline const float* enqueue_sum(Part& part, const float* x, int n, int blocks) {
  float* partial = part.scratch("partial sums", blocks);
  float* sum = part.scratch("sum", 1);
  reduce<<<blocks, block_size, 0, part.stream>>>(partial, x, n);
  reduce<<<1, block_size, 0, part.stream>>>(sum, partial, blocks);
  return sum;
}
