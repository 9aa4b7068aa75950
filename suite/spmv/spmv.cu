// One lane to a row is the scalar kernel, and 32 lanes the vector kernel. Every configuration gets
// the matrix in all formats, and reads one.
#include "../common/lanes.cuh"

enum class Format { csr, padded_csr, ellpack };
enum class Memory { global, texture, shared };

struct Vector {
  const float* elements;
  cudaTextureObject_t object;

  __device__ float times(float value, int column) const {
    if constexpr (Memory::x_memory == Memory::texture)
      return value * tex1Dfetch<float>(object, column);
    return value * elements[column];
  }

  __device__ float times(float4 value, int4 column) const {
    return times(value.x, column.x) + times(value.y, column.y) + times(value.z, column.z) +
           times(value.w, column.w);
  }
};

// Over the entries first, first + stride, ... below end.
template <class Column, class Value>
__device__ __forceinline__ float dot(const Column* columns, const Value* values, int first, int end,
                                     int stride, const Vector& x) {
  float sum = 0;
#pragma unroll 1
  for (int at = first; at < end; at += loads_in_flight * stride) {
    Column column[loads_in_flight] = {};
    Value value[loads_in_flight] = {};
#pragma unroll
    for (int k = 0; k < loads_in_flight; ++k) {
      if (at + k * stride < end) {
        column[k] = __ldg(columns + at + k * stride);
        value[k] = __ldg(values + at + k * stride);
      }
    }
#pragma unroll
    for (int k = 0; k < loads_in_flight; ++k) sum += x.times(value[k], column[k]);
  }
  return sum;
}

// Without the 1, ptxas saves registers by issuing the loads one after another.
__global__ void __launch_bounds__(block_size, 1)
    spmv(float* __restrict__ y, const int* __restrict__ starts, const int* columns,
         const float* values, const int* __restrict__ padded_starts, const int4* padded_columns,
         const float4* padded_values, const int* __restrict__ ellpack_lengths,
         const int* ellpack_columns, const float* ellpack_values, const float* __restrict__ x,
         cudaTextureObject_t x_texture, int n, int pitch) {
  Vector vector{x, x_texture};
  if constexpr (Memory::x_memory == Memory::shared) {
    extern __shared__ float shared_x[];
#pragma unroll 8
    for (int i = threadIdx.x; i < n; i += block_size) shared_x[i] = x[i];
    __syncthreads();
    vector.elements = shared_x;
  }

  constexpr int rows_per_block = block_size / lanes;
  const int lane = threadIdx.x % lanes;
  for (int top = blockIdx.x * rows_per_block; top < n; top += gridDim.x * rows_per_block) {
    const int row = top + threadIdx.x / lanes;
    float sum = 0;
    if (row < n) {
      if constexpr (Format::matrix_format == Format::csr) {
        sum = dot(columns, values, starts[row] + lane, starts[row + 1], lanes, vector);
      } else if constexpr (Format::matrix_format == Format::padded_csr) {
        sum = dot(padded_columns, padded_values, padded_starts[row] + lane, padded_starts[row + 1],
                  lanes, vector);
      } else {
        sum = dot(ellpack_columns, ellpack_values, lane * pitch + row, ellpack_lengths[row] * pitch,
                  lanes * pitch, vector);
      }
    }
    sum = sum_over_lanes<lanes>(sum);
    if (row < n && lane == 0) y[row] = sum;
  }
}
