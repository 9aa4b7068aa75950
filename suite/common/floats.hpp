// `Floats` is a vector of vector_width floats, which needs only a float's alignment in memory. The
// compiler splits one that is wider than the processor's.
#pragma once

#include <cstring>

using Floats [[gnu::vector_size(vector_width * sizeof(float))]] = float;

inline Floats load_floats(const float* from) {
  Floats floats;
  std::memcpy(&floats, from, sizeof floats);
  return floats;
}

inline void store_floats(float* to, Floats floats) { std::memcpy(to, &floats, sizeof floats); }
