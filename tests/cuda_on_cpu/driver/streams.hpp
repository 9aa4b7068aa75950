#pragma once

// Work is queued, and runs when something waits for it, or by chance sooner. So work that nothing
// orders runs in either order, and a missing wait gives a wrong result.

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "machine.hpp"

namespace cuda_on_cpu {

// The first `count` tasks of a stream.
struct Mark {
  cudaStream_t stream = nullptr;
  size_t count = 0;
};

struct Task {
  std::function<void()> work;
  std::vector<Mark> after;
};

}  // namespace cuda_on_cpu

struct CUstream_st {
  int device;
  bool is_blocking;  // it takes turns with its device's default stream
  size_t done = 0;
  std::deque<cuda_on_cpu::Task> tasks = {};
};

struct CUevent_st {
  int device;
  bool is_timed;
  cuda_on_cpu::Mark mark = {};
  std::shared_ptr<cuda_on_cpu::Word> time = {};
};

namespace cuda_on_cpu {

cudaStream_t create_stream(bool is_blocking);
// Null is the current device's default stream, here and below.
CUstream_st& stream_of(cudaStream_t stream);

Mark enqueue(cudaStream_t stream, std::function<void()> work, std::vector<Mark> after = {});
// The marks that a new task on the stream would wait for.
std::vector<Mark> end_of(cudaStream_t stream);
std::vector<Mark> end_of_device(int device);
cudaError_t finish(const std::vector<Mark>& marks);
cudaError_t finish_everything();
void finish_by_chance(cudaStream_t stream);

cudaError_t record(cudaEvent_t event, cudaStream_t stream);
cudaError_t elapsed_time(float* milliseconds, cudaEvent_t start, cudaEvent_t end);

}  // namespace cuda_on_cpu
