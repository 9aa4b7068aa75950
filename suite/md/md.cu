#include "../common/lanes.cuh"

constexpr float squared_cutoff = 16;

__device__ __forceinline__ void add_force(float3& force, float4 own, float4 other, bool is_listed) {
  const float dx = own.x - other.x;
  const float dy = own.y - other.y;
  const float dz = own.z - other.z;
  const float squared = dx * dx + dy * dy + dz * dz;
  const float inverse2 = fast_division ? __fdividef(1, squared) : 1 / squared;
  const float inverse6 = inverse2 * inverse2 * inverse2;
  const float strength = inverse2 * inverse6 * (1.5F * inverse6 - 2);
  if (is_listed && squared < squared_cutoff) {
    force.x += dx * strength;
    force.y += dy * strength;
    force.z += dz * strength;
  }
}

// Past the last atom or the end of a list, a thread repeats the last and drops the result. With no
// branch around them, and registers to spare at one block, a round's loads are issued together.
__global__ void __launch_bounds__(block_size, 1)
    lennard_jones(float4* __restrict__ forces, const float4* __restrict__ positions,
                  cudaTextureObject_t position_texture, const int* __restrict__ neighbours,
                  int atoms, int listed) {
  constexpr int groups = block_size / lanes;
  const int first = blockIdx.x * groups * atoms_per_thread + threadIdx.x / lanes;
  const int lane = threadIdx.x % lanes;
  int atom[atoms_per_thread];
  float4 own[atoms_per_thread];
  float3 force[atoms_per_thread] = {};
#pragma unroll
  for (int a = 0; a < atoms_per_thread; ++a) {
    atom[a] = min(first + a * groups, atoms - 1);
    own[a] = positions[atom[a]];
  }

#pragma unroll 1
  for (int entry = lane; entry < listed; entry += loads_in_flight * lanes) {
    float4 other[loads_in_flight][atoms_per_thread];
#pragma unroll
    for (int k = 0; k < loads_in_flight; ++k) {
#pragma unroll
      for (int a = 0; a < atoms_per_thread; ++a) {
        const int index = neighbours[min(entry + k * lanes, listed - 1) * atoms + atom[a]];
        other[k][a] = use_texture ? tex1Dfetch<float4>(position_texture, index) : positions[index];
      }
    }
#pragma unroll
    for (int k = 0; k < loads_in_flight; ++k) {
#pragma unroll
      for (int a = 0; a < atoms_per_thread; ++a) {
        add_force(force[a], own[a], other[k][a], entry + k * lanes < listed);
      }
    }
  }

#pragma unroll
  for (int a = 0; a < atoms_per_thread; ++a) {
    const float x = sum_over_lanes<lanes>(force[a].x);
    const float y = sum_over_lanes<lanes>(force[a].y);
    const float z = sum_over_lanes<lanes>(force[a].z);
    if (lane == 0 && first + a * groups < atoms) forces[atom[a]] = make_float4(x, y, z, 0);
  }
}
