// An asynchronous copy poisons its destination when it starts, and lands only when waited for.

#include "pipeline.hpp"

#include <cstring>
#include <vector>

#include "fibers.hpp"

namespace cuda_on_cpu {
namespace {

struct PendingCopy {
  void* to;
  unsigned char bytes[16];
  size_t size, batch;
};

struct Pipeline {
  std::vector<PendingCopy> copies;
  size_t batches = 0;
};

Pipeline pipelines[most_threads];

}  // namespace

void start_copy(void* to, const void* from, size_t size, size_t zeros) {
  if ((size != 4 && size != 8 && size != 16) || zeros > size)
    fault(cudaErrorLaunchFailure, "an asynchronous copy must be of 4, 8 or 16 bytes");
  if ((Word(to) | Word(from)) % size != 0)
    fault(cudaErrorMisalignedAddress, "an asynchronous copy is misaligned");
  Pipeline& pipeline = pipelines[thread_number()];
  pipeline.copies.push_back({to, {}, size, pipeline.batches});
  std::memcpy(pipeline.copies.back().bytes, from, size - zeros);
  std::memset(to, poison, size);
}

void commit_copies() { ++pipelines[thread_number()].batches; }

void land_copies(size_t batches_left) {
  auto& [copies, batches] = pipelines[thread_number()];
  auto copy = copies.begin();
  for (; copy != copies.end() && copy->batch + batches_left < batches; ++copy)
    std::memcpy(copy->to, copy->bytes, copy->size);
  copies.erase(copies.begin(), copy);
}

void land_all_copies() {
  commit_copies();
  land_copies(0);
}

}  // namespace cuda_on_cpu
