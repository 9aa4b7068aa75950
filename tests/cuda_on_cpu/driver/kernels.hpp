#pragma once

#include <map>
#include <set>

#include "machine.hpp"

namespace cuda_on_cpu {

// What the real compiler made of a kernel; see `append_facts` in host_build.py.
struct Kernel {
  std::string name = "unknown";
  std::string code = "unknown";  // a digest
  int registers = 0;
  size_t static_shared_memory = 0;
  int most_threads = cuda_on_cpu::most_threads;
  std::map<int, size_t> raised_shared_memory;  // by device

  size_t most_dynamic_shared_memory() const;
  cudaError_t set_attribute(int which, int value);
};

// The kernel whose code holds this address.
Kernel& kernel_at(const void* address);
// For when a library is unloaded.
void forget_kernels_of(const void* address);

inline std::set<const Texture*> textures;

// The first `unlogged` arguments are not the kernel's own.
cudaError_t launch(const Entry& entry, const Shape& shape, void* const* arguments,
                   size_t unlogged = 0);

}  // namespace cuda_on_cpu
