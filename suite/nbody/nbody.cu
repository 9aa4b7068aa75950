#include "../common/lanes.cuh"

// A body's w is its mass.
struct Bodies {
  const float4* structures;
  const float* arrays;
  int n;

  __device__ float4 operator[](int i) const {
    if constexpr (!structure_of_arrays) return __ldg(structures + i);
    return make_float4(__ldg(arrays + i), __ldg(arrays + n + i), __ldg(arrays + 2 * n + i),
                       __ldg(arrays + 3 * n + i));
  }
};

struct Targets {
  float4 body[bodies_per_thread];
  float3 acceleration[bodies_per_thread];

  __device__ void attract(float4 source, float softening) {
#pragma unroll
    for (int b = 0; b < bodies_per_thread; ++b) {
      const float dx = source.x - body[b].x;
      const float dy = source.y - body[b].y;
      const float dz = source.z - body[b].z;
      const float inverse = rsqrtf(fmaf(dz, dz, fmaf(dy, dy, fmaf(dx, dx, softening))));
      const float pull = (source.w * inverse) * (inverse * inverse);
      acceleration[b].x += pull * dx;
      acceleration[b].y += pull * dy;
      acceleration[b].z += pull * dz;
    }
  }
};

// Each tile's load is issued a round early, so that the round's arithmetic hides it.
__device__ __forceinline__ void attract_by_tiles(Targets& targets, Bodies sources,
                                                 float softening) {
  __shared__ float4 tile[block_size];
  const auto source_or_massless = [&](int i) { return i < sources.n ? sources[i] : float4{}; };
  float4 next = source_or_massless(threadIdx.x);
  for (int start = 0; start < sources.n; start += block_size) {
    tile[threadIdx.x] = next;
    __syncthreads();
    next = source_or_massless(start + block_size + threadIdx.x);
#pragma unroll source_unroll
    for (int i = 0; i < block_size; i += lanes)
      targets.attract(tile[i + threadIdx.x % lanes], softening);
    __syncthreads();
  }
}

__global__ void __launch_bounds__(block_size, 1)
    nbody(float4* next_bodies, float4* next_velocities, const float4* bodies,
          const float* body_arrays, const float4* velocities, int n, float time_step,
          float softening) {
  constexpr int groups = block_size / lanes;
  const int first = blockIdx.x * groups * bodies_per_thread + threadIdx.x / lanes;
  const int lane = threadIdx.x % lanes;
  const Bodies all{bodies, body_arrays, n};
  Targets targets = {};
#pragma unroll
  for (int b = 0; b < bodies_per_thread; ++b) targets.body[b] = all[min(first + b * groups, n - 1)];

  if constexpr (use_shared_memory) {
    attract_by_tiles(targets, all, softening);
  } else {
#pragma unroll source_unroll
    for (int i = lane; i < n; i += lanes) targets.attract(all[i], softening);
  }

#pragma unroll
  for (int b = 0; b < bodies_per_thread; ++b) {
    const float ax = sum_over_lanes<lanes>(targets.acceleration[b].x);
    const float ay = sum_over_lanes<lanes>(targets.acceleration[b].y);
    const float az = sum_over_lanes<lanes>(targets.acceleration[b].z);
    const int i = first + b * groups;
    if (lane != 0 || i >= n) continue;
    const float4 body = targets.body[b];
    const float4 before = velocities[i];
    const float4 after = {before.x + time_step * ax, before.y + time_step * ay,
                          before.z + time_step * az, 0};
    next_velocities[i] = after;
    next_bodies[i] = {body.x + time_step * after.x, body.y + time_step * after.y,
                      body.z + time_step * after.z, body.w};
  }
}
