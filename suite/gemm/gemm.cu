// C (m x n) = alpha A (m x k) B (k x n), all by rows.
//
// A block computes a tile of C from slices of A and B, tile_k deep, which pass through a ring of
// stages in shared memory. Each warp has a rectangle of the tile, in which its lanes take turns at
// squares of 4 x 4, so that all their reads are 16 bytes wide and free of bank conflicts.
#include <cuda_pipeline_primitives.h>

#include "../common/floats.cuh"

constexpr int threads = (tile_m / thread_m) * (tile_n / thread_n);
constexpr int lanes_m = 32 / lanes_n;
constexpr int warps_n = tile_n / (lanes_n * thread_n);

struct Stage {
  float a[tile_k][tile_m + 4];  // transposed; the padding spreads a copy's writes over the banks
  float b[tile_k][tile_n];
};

struct Place {
  int depth;
  int across;  // a row of A, or a column of B
};

// A warp copies rows of 8 floats, a whole sector each, which go to 32 different banks.
template <int vector_width>
struct SliceOfA {
  static constexpr int width = vector_width;
  static constexpr int vectors = tile_m * tile_k / width / threads;

  static __device__ __forceinline__ Place place(int v) {
    constexpr unsigned per_row = 8 / width;
    constexpr unsigned rows_at_once = threads / per_row;
    const int row = threadIdx.x / per_row + v * rows_at_once;
    const int panel = rows_at_once <= tile_m ? v * rows_at_once / tile_m : row / tile_m;
    return {8 * panel + static_cast<int>(threadIdx.x % per_row) * width, row - panel * tile_m};
  }
  static __device__ __forceinline__ float* home(Stage& stage, Place at) {
    return &stage.a[at.depth][at.across];
  }
  static __device__ __forceinline__ void put(Stage& stage, Place at, Floats<width> floats) {
#pragma unroll
    for (int i = 0; i < width; ++i) stage.a[at.depth + i][at.across] = floats.at[i];
  }
};

template <int vector_width>
struct SliceOfB {
  static constexpr int width = vector_width;
  static constexpr int vectors = tile_n * tile_k / width / threads;

  static __device__ __forceinline__ Place place(int v) {
    constexpr unsigned per_row = tile_n / width;
    return {static_cast<int>(threadIdx.x / per_row + v * threads / per_row),
            static_cast<int>(threadIdx.x % per_row + v * threads % per_row) * width};
  }
  static __device__ __forceinline__ float* home(Stage& stage, Place at) {
    return &stage.b[at.depth][at.across];
  }
  static __device__ __forceinline__ void put(Stage& stage, Place at, Floats<width> floats) {
    store_floats<width>(home(stage, at), floats);
  }
};

// A thread's part in moving the slices of one matrix to shared memory, one after another.
//
// No copy needs a test but the first. A row or column past the matrix's edge repeats the last,
// and its results are dropped. If tile_k does not divide k, the first slice starts at a negative
// depth, where it has zeros.
template <class Slice>
class Copier {
 public:
  __device__ __forceinline__ Copier(const float* matrix, int first_depth, int depth_stride,
                                    int first_across, int last_across, int across_stride,
                                    Stage& first_stage)
      : step_(tile_k * depth_stride) {
#pragma unroll
    for (int v = 0; v < Slice::vectors; ++v) {
      const Place at = Slice::place(v);
      const long long depth = first_depth + at.depth;
      const long long across = min(first_across + at.across, last_across);
      const long long index = depth * depth_stride + across * across_stride;
      held_[v] = depth >= 0 ? load_floats<Slice::width>(matrix + index) : Floats<Slice::width>{};
      next_[v] = matrix + (index + step_);
    }
    put(first_stage);
  }

  __device__ __forceinline__ void start(Stage& stage) {
#pragma unroll
    for (int v = 0; v < Slice::vectors; ++v) {
      if constexpr (async_copies) {
        __pipeline_memcpy_async(Slice::home(stage, Slice::place(v)), next_[v], sizeof held_[v]);
      } else {
        held_[v] = load_floats<Slice::width>(next_[v]);
      }
      next_[v] += step_;
    }
  }

  __device__ __forceinline__ void put(Stage& stage) {
#pragma unroll
    for (int v = 0; v < Slice::vectors; ++v) Slice::put(stage, Slice::place(v), held_[v]);
  }

 private:
  long long step_;
  const float* next_[Slice::vectors];
  Floats<Slice::width> held_[Slice::vectors];
};

// What a thread multiplies at one depth.
struct Factors {
  Floats<4> a[thread_m / 4];
  Floats<4> b[thread_n / 4];

  __device__ __forceinline__ void read(const Stage& stage, int depth, int row, int column) {
#pragma unroll
    for (int i = 0; i < thread_m / 4; ++i) {
      a[i] = load_floats<4>(&stage.a[depth][row + i * 4 * lanes_m]);
    }
#pragma unroll
    for (int i = 0; i < thread_n / 4; ++i) {
      b[i] = load_floats<4>(&stage.b[depth][column + i * 4 * lanes_n]);
    }
  }

  // Every other row goes backwards, so that each product shares a factor with the one before.
  __device__ __forceinline__ void add_products(float (&sums)[thread_m][thread_n]) const {
#pragma unroll
    for (int y = 0; y < thread_m; ++y) {
#pragma unroll
      for (int i = 0; i < thread_n; ++i) {
        const int x = y % 2 == 0 ? i : thread_n - 1 - i;
        sums[y][x] += a[y / 4].at[y % 4] * b[x / 4].at[x % 4];
      }
    }
  }
};

// `width` is that of the accesses to global memory: 1, 2 or 4 floats, and it divides n and k.
template <int width>
__global__ void __launch_bounds__(threads, blocks_per_multiprocessor)
    gemm(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b, int m,
         int n, int k, float alpha) {
  extern __shared__ float4 shared_memory[];
  Stage* const ring = reinterpret_cast<Stage*>(shared_memory);
  const int top = blockIdx.y * tile_m;
  const int left = blockIdx.x * tile_n;
  // Four adjacent lanes make a square, so two of them always read the same address.
  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;
  const int row = warp / warps_n * lanes_m * thread_m + 4 * (lane % 2 + lane / (2 * lanes_n) * 2);
  const int column = warp % warps_n * lanes_n * thread_n + 4 * (lane / 2 % lanes_n);

  const int slices = (k - 1) / tile_k + 1;
  const int first_depth = k - slices * tile_k;
  // An asynchronous copy can transpose only by moving single floats.
  Copier<SliceOfA<async_copies ? 1 : width>> from_a(a, first_depth, 1, top, m - 1, k, ring[0]);
  Copier<SliceOfB<width>> from_b(b, first_depth, n, left, n - width, 1, ring[0]);
  const auto start_copies = [&](int slice, Stage& stage) {
    if (slice < slices) {
      from_a.start(stage);
      from_b.start(stage);
    }
    if constexpr (async_copies) __pipeline_commit();
  };
#pragma unroll
  for (int slice = 1; slice < stages - 1; ++slice) start_copies(slice, ring[slice]);
  __syncthreads();

  float sums[thread_m][thread_n] = {};
  Factors factors[2];
  factors[0].read(ring[0], 0, row, column);
  int reading = 0;
  int filling = stages - 1;
#pragma unroll 1
  for (int slice = 0; slice < slices; ++slice) {
    start_copies(slice + stages - 1, ring[filling]);
#pragma unroll
    for (int depth = 0; depth < tile_k; ++depth) {
      // The stage's last factors are in registers by now, so one barrier a slice is enough.
      if (depth == tile_k - 1) {
        if constexpr (async_copies) {
          __pipeline_wait_prior(stages - 2);
        } else {
          from_a.put(ring[filling]);
          from_b.put(ring[filling]);
        }
        __syncthreads();
        filling = reading;
        reading = reading == stages - 1 ? 0 : reading + 1;
      }
      factors[(depth + 1) % 2].read(ring[reading], (depth + 1) % tile_k, row, column);
      factors[depth % 2].add_products(sums);
    }
  }

  // Storing the sums as they are would tie them to registers in the same banks as B's factors.
#pragma unroll
  for (int y = 0; y < thread_m; ++y) {
    const long long c_row = top + row + y / 4 * 4 * lanes_m + y % 4;
#pragma unroll
    for (int x = 0; x < thread_n; x += width) {
      const int c_column = left + column + x / 4 * 4 * lanes_n + x % 4;
      Floats<width> result;
#pragma unroll
      for (int i = 0; i < width; ++i) result.at[i] = alpha * sums[y][x + i];
      if (c_row < m && c_column < n) store_floats<width>(c + c_row * n + c_column, result);
    }
  }
}
