// Adjacent floats that one instruction loads or stores. Their address is aligned to their size.
#pragma once

template <int width>
struct __align__(4 * width) Floats {
  float at[width];
};

// A streaming access marks its cache line as the first to be evicted.
template <int width, bool is_streaming = false>
__device__ __forceinline__ Floats<width> load_floats(const float* from) {
  if constexpr (!is_streaming) {
    return *reinterpret_cast<const Floats<width>*>(from);
  } else if constexpr (width == 4) {
    const float4 loaded = __ldcs(reinterpret_cast<const float4*>(from));
    return {{loaded.x, loaded.y, loaded.z, loaded.w}};
  } else if constexpr (width == 2) {
    const float2 loaded = __ldcs(reinterpret_cast<const float2*>(from));
    return {{loaded.x, loaded.y}};
  } else {
    return {{__ldcs(from)}};
  }
}

template <int width, bool is_streaming = false>
__device__ __forceinline__ void store_floats(float* to, const Floats<width>& floats) {
  const auto& at = floats.at;
  if constexpr (!is_streaming) {
    *reinterpret_cast<Floats<width>*>(to) = floats;
  } else if constexpr (width == 4) {
    __stcs(reinterpret_cast<float4*>(to), make_float4(at[0], at[1], at[2], at[3]));
  } else if constexpr (width == 2) {
    __stcs(reinterpret_cast<float2*>(to), make_float2(at[0], at[1]));
  } else {
    __stcs(to, at[0]);
  }
}
