#ifndef CUDA_ON_CPU_RUNTIME_H
#define CUDA_ON_CPU_RUNTIME_H

// What nvcc and NVRTC declare before any source. `__global__`, `extern __shared__` and `<<<>>>` are
// beyond macros, and are left to translate.py.

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cuda_on_cpu/arithmetic.hpp"
#include "cuda_on_cpu/entries.hpp"
#include "cuda_on_cpu/memory_access.hpp"
#include "cuda_on_cpu/runtime_api.hpp"
#include "cuda_on_cpu/synchronization.hpp"

#define __CUDACC__ 1
#define __host__
#define __device__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume(condition) ((void)0)
// It would let g++ move an access across a barrier.
#define __restrict__

#endif
