// Adjacent elements that one instruction loads or stores.
#pragma once

template <class T, int count>
struct alignas(count * sizeof(T)) Pack {
  T at[count];
};

// Stores at column x, a multiple of `count`, in a matrix whose rows have `width` elements and no
// padding. What lies past the end of the row is dropped.
template <class T, int count>
__device__ __forceinline__ void store_in_row(T* row, int x, int width, const Pack<T, count>& pack) {
  if (width % count == 0) {
    if (x < width) *reinterpret_cast<Pack<T, count>*>(row + x) = pack;
    return;
  }
#pragma unroll
  for (int i = 0; i < count; ++i) {
    if (x + i < width) row[x + i] = pack.at[i];
  }
}
