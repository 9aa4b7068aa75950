// A ray from a point crosses an edge when low <= y < high, and the point is left of the edge. The
// first answer is passed as an int's sign, which lets `signs` and `sign_bit` do with no comparison.
enum class Between { bounds, sides, product, signs };
enum class Parity { flag, count, sign_bit };

__device__ __forceinline__ int negative_if_between(float y, float low, float high) {
  switch (Between::between_test) {
    case Between::bounds:
      return low <= y && y < high ? -1 : 0;
    case Between::sides:
      return (y < low) != (y < high) ? -1 : 0;
    case Between::product:
      return (y - low) * (y - high) <= 0 && y != high ? -1 : 0;
    default:
      return __float_as_int(y - low) ^ __float_as_int(y - high);
  }
}

struct Crossings {
  bool is_odd;
  int bits;

  __device__ void add(int between, float side) {
    if constexpr (Parity::parity_in == Parity::sign_bit) {
      bits ^= between & __float_as_int(side);
    } else if constexpr (Parity::parity_in == Parity::count) {
      bits += (between < 0) & (side < 0);
    } else {
      is_odd ^= (between < 0) & (side < 0);
    }
  }

  __device__ int parity() const {
    if constexpr (Parity::parity_in == Parity::sign_bit) return bits < 0;
    return Parity::parity_in == Parity::count ? bits & 1 : is_odd;
  }
};

__global__ void __launch_bounds__(block_size, 1)
    pnpoly(int* __restrict__ inside, const float2* __restrict__ points,
           const float2* __restrict__ polygon, int n) {
  // Left of an edge, rise * x - run * y + offset is negative.
  __shared__ float4 edges[VERTICES];  // low, high, rise and run
  __shared__ float offsets[VERTICES];
  for (int edge = threadIdx.x; edge < VERTICES; edge += block_size) {
    const float2 from = polygon[edge];
    const float2 to = polygon[(edge + 1) % VERTICES];
    const float2 low = from.y < to.y ? from : to;
    const float2 high = from.y < to.y ? to : from;
    edges[edge] = make_float4(low.y, high.y, high.y - low.y, high.x - low.x);
    // Adding zero turns -0 into 0, so that a point on the edge never has a sign bit.
    offsets[edge] = __fadd_rn(high.x * low.y - low.x * high.y, 0);
  }

  const int first = blockIdx.x * block_size * points_per_thread + threadIdx.x;
  float2 point[points_per_thread];
  Crossings crossings[points_per_thread] = {};
#pragma unroll
  for (int p = 0; p < points_per_thread; ++p) point[p] = points[min(first + p * block_size, n - 1)];
  __syncthreads();

#pragma unroll edge_unroll
  for (int e = 0; e < VERTICES; ++e) {
    const float4 edge = edges[e];
    const float offset = offsets[e];
#pragma unroll
    for (int p = 0; p < points_per_thread; ++p) {
      crossings[p].add(negative_if_between(point[p].y, edge.x, edge.y),
                       fmaf(edge.z, point[p].x, fmaf(-edge.w, point[p].y, offset)));
    }
  }

#pragma unroll
  for (int p = 0; p < points_per_thread; ++p) {
    if (first + p * block_size < n) inside[first + p * block_size] = crossings[p].parity();
  }
}
