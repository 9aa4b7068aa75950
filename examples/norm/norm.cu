#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cub/block/block_reduce.cuh>

template <int threads>
__device__ double block_sum(double own) {
  using Reduce = cub::BlockReduce<double, threads>;
  __shared__ typename Reduce::TempStorage storage;
  return Reduce(storage).Sum(own);
}

template <class T, int threads>
__global__ void sum_squares(double* partial, const T* x, int n) {
  using Wide = cuda::std::conditional_t<sizeof(T) == 8, double, float>;
  Wide sum = 0;
#pragma unroll 4
  for (int i = blockIdx.x * threads + threadIdx.x; i < n; i += gridDim.x * threads) {
    const auto value = static_cast<Wide>(x[i]);
    sum += value * value;
  }
  const double total = block_sum<threads>(sum);
  if (threadIdx.x == 0) partial[blockIdx.x] = total;
}

template <class T>
__global__ void finish(T* norm, const double* partial, int blocks) {
  double sum = 0;
  for (int i = threadIdx.x; i < blocks; i += 256) sum += partial[i];
  const double total = block_sum<256>(sum);
  if (threadIdx.x == 0) *norm = static_cast<T>(sqrt(total));
}
