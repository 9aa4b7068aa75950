#include "../common/lanes.cuh"

constexpr int threads = block_size_x * block_size_y;

// Thread 0 gets the sum.
template <int warps>
__device__ __forceinline__ double block_sum(double own, int thread) {
  __shared__ double warp_sums[warps];
  own = sum_over_lanes<32>(own);
  if (thread % 32 == 0) warp_sums[thread / 32] = own;
  __syncthreads();
  return thread < 32 ? sum_over_lanes<32>(thread < warps ? warp_sums[thread] : 0) : 0;
}

// The library's division and exp branch on special cases, which keeps a thread from overlapping
// its pairs. This one is for x within the range of a float.
__device__ __forceinline__ double branchless_inverse(double x) {
  const double estimate = __fdividef(1, static_cast<float>(x));
  const double error = fma(-x, estimate, 1.0);
  return fma(estimate, fma(error, error, error), estimate);
}

__constant__ double inverse_factorials[12] = {
    1.0,       1.0,        1.0 / 2,     1.0 / 6,      1.0 / 24,      1.0 / 120,
    1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800};

// For x <= 0, to about 1e-14: 2^k e^rest, where k is the whole number nearest to x / ln 2.
__device__ __forceinline__ double branchless_exp(double x) {
  constexpr double ln2 = 0.6931471805599453;
  constexpr double rounder = 0x1.8p52;  // adding it leaves k in the low bits
  x = x < -700 ? -700 : x;
  const double rounded = fma(x, 1 / ln2, rounder);
  const double rest = fma(rounded - rounder, -ln2, x);
  double series = inverse_factorials[11];
#pragma unroll
  for (int i = 10; i >= 0; --i) series = fma(series, rest, inverse_factorials[i]);
  const unsigned long long k = __double_as_longlong(rounded);
  return __longlong_as_double(__double_as_longlong(series) + (k << 52));
}

// A thread's points of the first set, each with its sum so far.
struct Tile {
  double2 point[tile_x];
  double variance[tile_x];
  double sum[tile_x];

  // The block's rows of threads take the points in turn.
  __device__ void add(const double2* points, const double* variances, int count) {
#pragma unroll unroll_y
    for (int j = threadIdx.y; j < count; j += block_size_y) {
      const double2 other = points[j];
      const double other_variance = variances[j];
#pragma unroll
      for (int t = 0; t < tile_x; ++t) {
        const double dx = point[t].x - other.x;
        const double dy = point[t].y - other.y;
        const double both = variance[t] + other_variance;
        const double inverse = branchless_math ? branchless_inverse(both) : 1 / both;
        const double exponent = -0.5 * inverse * (dx * dx + dy * dy);
        sum[t] += (branchless_math ? branchless_exp(exponent) : exp(exponent)) * inverse;
      }
    }
  }
};

__global__ void __launch_bounds__(threads, 1)
    sum_pairs(double* __restrict__ partial, const double2* __restrict__ a,
              const double* __restrict__ a_variances, int m, const double2* __restrict__ b,
              const double* __restrict__ b_variances, int n) {
  const int thread = threadIdx.y * block_size_x + threadIdx.x;
  const int first = blockIdx.x * block_size_x * tile_x + threadIdx.x;
  Tile tile = {};
#pragma unroll
  for (int t = 0; t < tile_x; ++t) {
    const int i = min(first + t * block_size_x, m - 1);
    tile.point[t] = a[i];
    tile.variance[t] = a_variances[i];
  }

  const int share = (n + blocks_y - 1) / blocks_y;
  const int begin = min(static_cast<int>(blockIdx.y) * share, n);
  const int end = min(begin + share, n);
  if constexpr (use_shared_memory) {
    __shared__ double2 points[threads];
    __shared__ double variances[threads];
    for (int start = begin; start < end; start += threads) {
      if (start + thread < end) {
        points[thread] = b[start + thread];
        variances[thread] = b_variances[start + thread];
      }
      __syncthreads();
      tile.add(points, variances, min(end - start, threads));
      __syncthreads();
    }
  } else {
    tile.add(b + begin, b_variances + begin, end - begin);
  }

  double sum = 0;
#pragma unroll
  for (int t = 0; t < tile_x; ++t) sum += first + t * block_size_x < m ? tile.sum[t] : 0;
  sum = block_sum<threads / 32>(sum, thread);
  if (thread == 0) partial[blockIdx.y * gridDim.x + blockIdx.x] = sum;
}

__global__ void __launch_bounds__(1024)
    sum_blocks(double* overlap, const double* partial, int blocks) {
  double sum = 0;
  for (int i = threadIdx.x; i < blocks; i += 1024) sum += partial[i];
  sum = block_sum<32>(sum, threadIdx.x);
  if (threadIdx.x == 0) *overlap = sum;
}
