#pragma once

// Atomics, loads and stores with cache hints, and textures. Fibers change only at barriers, so a
// plain update is atomic.

#include <type_traits>

#include "interface.hpp"

#define CUDA_ON_CPU_ATOMIC(name, updated)                   \
  template <class T>                                        \
  T name(T* place, std::type_identity_t<T> value) {         \
    const T old = *place;                                   \
    *place = updated;                                       \
    return old;                                             \
  }                                                         \
  template <class T>                                        \
  T name##_block(T* place, std::type_identity_t<T> value) { \
    return name(place, value);                              \
  }
CUDA_ON_CPU_ATOMIC(atomicAdd, old + value)
CUDA_ON_CPU_ATOMIC(atomicSub, old - value)
CUDA_ON_CPU_ATOMIC(atomicExch, value)
CUDA_ON_CPU_ATOMIC(atomicMin, value < old ? value : old)
CUDA_ON_CPU_ATOMIC(atomicMax, value > old ? value : old)
CUDA_ON_CPU_ATOMIC(atomicAnd, (old & value))
CUDA_ON_CPU_ATOMIC(atomicOr, old | value)
CUDA_ON_CPU_ATOMIC(atomicXor, old ^ value)
CUDA_ON_CPU_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
CUDA_ON_CPU_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
#undef CUDA_ON_CPU_ATOMIC

template <class T>
T atomicCAS(T* place, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  const T old = *place;
  if (old == expected) *place = value;
  return old;
}

#define CUDA_ON_CPU_LOAD(name) \
  template <class T>           \
  T name(const T* place) {     \
    return *place;             \
  }
#define CUDA_ON_CPU_STORE(name)                        \
  template <class T>                                   \
  void name(T* place, std::type_identity_t<T> value) { \
    *place = value;                                    \
  }
CUDA_ON_CPU_LOAD(__ldg)
CUDA_ON_CPU_LOAD(__ldca)
CUDA_ON_CPU_LOAD(__ldcg)
CUDA_ON_CPU_LOAD(__ldcs)
CUDA_ON_CPU_LOAD(__ldcv)
CUDA_ON_CPU_LOAD(__ldlu)
CUDA_ON_CPU_STORE(__stcg)
CUDA_ON_CPU_STORE(__stcs)
CUDA_ON_CPU_STORE(__stwb)
CUDA_ON_CPU_STORE(__stwt)
#undef CUDA_ON_CPU_LOAD
#undef CUDA_ON_CPU_STORE

using cudaTextureObject_t = unsigned long long;

template <class T>
T tex1Dfetch(cudaTextureObject_t handle, int i) {
  const auto& texture = *reinterpret_cast<const cuda_on_cpu::Texture*>(handle);
  if (sizeof(T) != texture.element_size) cuda_on_cpu::trap();
  return size_t(i) < texture.size / sizeof(T) ? static_cast<const T*>(texture.start)[i] : T{};
}
