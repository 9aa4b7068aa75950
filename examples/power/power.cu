#include <cublas_v2.h>

#include <array>

// One warp a row.
__global__ void multiply(float* y, const float* a, const float* x, int first, int last, int n) {
  const int row = first + (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
  if (row >= last) return;
  float sum = 0;
  for (int i = threadIdx.x % warpSize; i < n; i += warpSize) sum += a[size_t(row) * n + i] * x[i];
  for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % warpSize == 0) y[row] = sum;
}

struct Handles {
  cublasHandle_t blas;
  std::array<cudaStream_t, streams> lanes;

  Handles() {
    cublasCreate(&blas);
    for (cudaStream_t& lane : lanes) cudaStreamCreate(&lane);
  }
};

// Power iteration: x becomes the leading eigenvector of a. The pointers are the device's.
void power(float* x, const float* a, float* y, int n, int rounds) {
  static const Handles handles;  // made in the first run, which is not a sample
  const float one = 1;
  const float zero = 0;
  for (int round = 0; round < rounds; ++round) {
    if (use_cublas) {
      cublasSgemv(handles.blas, CUBLAS_OP_T, n, n, &one, a, n, x, 1, &zero, y, 1);
    } else {
      for (int part = 0; part < streams; ++part) {
        const int first = n * part / streams;
        const int last = n * (part + 1) / streams;
        multiply<<<((last - first) * 32 + threads - 1) / threads, threads, 0,
                   handles.lanes[part]>>>(y, a, x, first, last, n);
      }
    }
    float length = 0;
    cublasSnrm2(handles.blas, n, y, 1, &length);
    const float scale = 1 / length;
    cublasScopy(handles.blas, n, y, 1, x, 1);
    cublasSscal(handles.blas, n, &scale, x, 1);
  }
}
