#include <cstdlib>

#include "cuda.cuh"
#include "tuned.h"

void find_potentials(float* potential, const float* x, const float* y, int n) {
  static const cudaDeviceProp device = [] {
    cudaDeviceProp found{};
    cudaGetDeviceProperties(&found, 0);
    return found;
  }();
  const size_t bytes = n * sizeof(float);
  float* all = nullptr;
  cudaMalloc(&all, 3 * bytes);
  cudaMemcpy(all + n, x, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(all + 2 * n, y, bytes, cudaMemcpyHostToDevice);
  const bool ran = tuned::dispatch(tuned::lookup(device.name, n), [&](auto chosen) {
    constexpr tuned::Config config = decltype(chosen)::value;
    potentials_by_blocks<config.threads, config.unrolled>
        <<<(n + config.threads - 1) / config.threads, config.threads>>>(all, all + n, all + 2 * n,
                                                                        n);
  });
  if (!ran || cudaMemcpy(potential, all, bytes, cudaMemcpyDeviceToHost) != cudaSuccess)
    std::abort();
  cudaFree(all);
}
