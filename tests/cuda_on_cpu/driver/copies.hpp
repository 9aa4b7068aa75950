#pragma once

#include "machine.hpp"

namespace cuda_on_cpu {

struct Copy {
  void* to;
  const void* from;
  size_t width;  // in bytes
  size_t height = 1, to_pitch = 0, from_pitch = 0;
};

// Pageable memory is read at once, and is written before this returns.
cudaError_t enqueue_copy(const Copy& copy, cudaStream_t stream);
// As cudaMemcpy, which waits unless both ends are on devices.
cudaError_t copy_in_default_stream(const Copy& copy);
cudaError_t enqueue_fill(void* to, const void* element, size_t element_size, size_t count,
                         cudaStream_t stream);

}  // namespace cuda_on_cpu
