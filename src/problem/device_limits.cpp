#include "problem/device_limits.hpp"

namespace trimtab::core {

NamedValues named_limits(const DeviceLimits& limits) {
  return {{"cores", limits.cores},
          {"warp_size", limits.warp_size},
          {"multiprocessors", limits.multiprocessors},
          {"max_threads_per_block", limits.max_threads_per_block},
          {"max_shared_memory_per_block", limits.max_shared_memory_per_block},
          {"max_registers_per_block", limits.max_registers_per_block},
          {"max_threads_per_multiprocessor", limits.max_threads_per_multiprocessor},
          {"compute_capability", limits.compute_capability},
          {"cache_size", limits.cache_size}};
}

}  // namespace trimtab::core
