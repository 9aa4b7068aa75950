#pragma once

#include <cstdint>
#include <string_view>

namespace trimtab::core {

// The source of the kernels that time and check a variant on the GPU. It is compiled and cached as
// a variant is. These structs have twins there.
extern const std::string_view support_kernels;

// In the host's memory, where the GPU can see it.
struct Gate {
  std::uint32_t open;
  std::uint32_t gave_up;
  std::uint64_t cycles;  // of the GPU's clock, over `nanoseconds`
  std::uint64_t nanoseconds;
};

// Every field starts as all ones, so that one memset prepares it.
struct Findings {
  std::uint64_t stray_write;  // an offset from the start of the band before the buffer
  std::uint64_t first_bad;
  std::uint64_t bad_count_less_one;
  std::uint64_t inverted_max_error;  // a double's bits
};

}  // namespace trimtab::core
