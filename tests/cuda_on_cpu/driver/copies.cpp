#include "copies.hpp"

#include <cstring>

#include "memory.hpp"
#include "streams.hpp"

namespace cuda_on_cpu {

cudaError_t enqueue_copy(const Copy& copy, cudaStream_t stream) {
  if (copy.width == 0 || copy.height == 0) return lasting_error;
  const auto extent = [&](size_t pitch) { return (copy.height - 1) * pitch + copy.width; };
  if (overruns(copy.to, extent(copy.to_pitch)) || overruns(copy.from, extent(copy.from_pitch)))
    return fail(cudaErrorInvalidValue, "a copy passes the end of an allocation");
  std::string staged;
  if (owner_of(copy.from) == pageable)
    staged.assign(static_cast<const char*>(copy.from), extent(copy.from_pitch));
  const Mark mark = enqueue(stream, [copy, staged = std::move(staged)] {
    open_allocation_at(copy.to);
    open_allocation_at(copy.from);
    const char* from = staged.empty() ? static_cast<const char*>(copy.from) : staged.data();
    for (size_t row = 0; row < copy.height; ++row)
      std::memmove(static_cast<char*>(copy.to) + row * copy.to_pitch, from + row * copy.from_pitch,
                   copy.width);
  });
  return owner_of(copy.to) == pageable ? finish({mark}) : lasting_error;
}

cudaError_t copy_in_default_stream(const Copy& copy) {
  if (const cudaError_t error = enqueue_copy(copy, nullptr)) return error;
  return owner_of(copy.to) >= 0 && owner_of(copy.from) >= 0 ? cudaSuccess : finish(end_of(nullptr));
}

cudaError_t enqueue_fill(void* to, const void* element, size_t element_size, size_t count,
                         cudaStream_t stream) {
  const size_t size = element_size * count;
  if (size == 0) return lasting_error;
  if (owner_of(to) == pageable || overruns(to, size))
    return fail(cudaErrorInvalidValue, "a memset is outside any allocation");
  enqueue(stream, [=, first = std::string(static_cast<const char*>(element), element_size)] {
    open_allocation_at(to);
    std::memcpy(to, first.data(), element_size);
    for (size_t done = element_size; done < size; done *= 2)
      std::memcpy(static_cast<char*>(to) + done, to, std::min(done, size - done));
  });
  return lasting_error;
}

}  // namespace cuda_on_cpu
