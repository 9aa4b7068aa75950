#pragma once

#include <array>
#include <cstdint>

#include "base/value.hpp"

namespace trimtab::core {

// The defaults are what `space` uses when no device is present: what every CUDA device since
// compute capability 7.5 allows.
struct DeviceLimits {
  std::int64_t cores = 1;  // of the host, that this process may use
  std::int64_t warp_size = 32;
  std::int64_t multiprocessors = 1;
  std::int64_t max_threads_per_block = 1024;
  std::int64_t max_shared_memory_per_block = 65536;  // static and dynamic together, in bytes
  std::int64_t max_registers_per_block = 65536;
  std::int64_t max_threads_per_multiprocessor = 1024;
  std::int64_t compute_capability = 75;  // 0 for OpenCL
  std::int64_t cache_size = 0;           // of the device's last level, in bytes
  std::array<std::int64_t, 3> max_block = {1024, 1024, 64};
  std::array<std::int64_t, 3> max_grid = {2147483647, 65535, 65535};
};

// The limits that expressions may name: the single numbers above. The user's own names hide them.
[[nodiscard]] NamedValues named_limits(const DeviceLimits& limits);

}  // namespace trimtab::core
