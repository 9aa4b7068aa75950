#include "streams.hpp"

#include <algorithm>

#include "memory.hpp"

namespace cuda_on_cpu {
namespace {

// The devices' default streams come first. Marks outlive cudaStreamDestroy, so none is removed.
std::deque<CUstream_st>& all_streams() {
  static auto& streams = *new std::deque<CUstream_st>;
  while (std::ssize(streams) < device_count()) streams.push_back({int(streams.size()), true});
  return streams;
}

Mark last_of(CUstream_st& stream) { return {&stream, stream.done + stream.tasks.size()}; }

void run_to(std::vector<Mark> marks) {
  std::ranges::shuffle(marks, random_numbers());
  for (const auto [stream, count] : marks) {
    while (stream != nullptr && stream->done < count) {
      const Task& task = stream->tasks.front();
      run_to(task.after);
      if (task.work && lasting_error == cudaSuccess) task.work();
      stream->tasks.pop_front();
      ++stream->done;
    }
  }
}

}  // namespace

cudaStream_t create_stream(bool is_blocking) {
  return &all_streams().emplace_back(CUstream_st{current_device, is_blocking});
}

CUstream_st& stream_of(cudaStream_t stream) {
  return stream ? *stream : all_streams()[current_device];
}

std::vector<Mark> end_of(cudaStream_t stream) {
  CUstream_st& own = stream_of(stream);
  if (!own.is_blocking) return {last_of(own)};
  if (stream != nullptr) return {last_of(own), last_of(all_streams()[own.device])};
  std::vector<Mark> marks = end_of_device(own.device);
  std::erase_if(marks, [](const Mark& mark) { return !mark.stream->is_blocking; });
  return marks;
}

std::vector<Mark> end_of_device(int device) {
  std::vector<Mark> marks;
  for (CUstream_st& stream : all_streams()) {
    if (stream.device == device && !stream.tasks.empty()) marks.push_back(last_of(stream));
  }
  return marks;
}

Mark enqueue(cudaStream_t stream, std::function<void()> work, std::vector<Mark> after) {
  std::ranges::copy(end_of(stream), std::back_inserter(after));
  stream_of(stream).tasks.push_back({std::move(work), std::move(after)});
  return last_of(stream_of(stream));
}

cudaError_t finish(const std::vector<Mark>& marks) {
  run_to(marks);
  open_only(pinned);
  return lasting_error;
}

cudaError_t finish_everything() {
  for (int device = 0; device < device_count(); ++device) finish(end_of_device(device));
  return lasting_error;
}

void finish_by_chance(cudaStream_t stream) {
  if (random_numbers()() % 5 == 0) finish(end_of(stream));
}

cudaError_t record(cudaEvent_t event, cudaStream_t stream) {
  if (event->device != stream_of(stream).device)
    return fail(cudaErrorInvalidResourceHandle,
                "the event and the stream are of different devices");
  event->time = std::make_shared<Word>();
  event->mark = enqueue(stream, [time = event->time] { *time = nanoseconds(); });
  return lasting_error;
}

cudaError_t elapsed_time(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (!start->time || !end->time || !start->is_timed || !end->is_timed ||
      start->device != end->device)
    return fail(cudaErrorInvalidResourceHandle,
                "the events are not timed and recorded on one device");
  if (*start->time == 0 || *end->time == 0) return fail(cudaErrorNotReady, "an event is pending");
  *milliseconds = static_cast<long long>(*end->time - *start->time) / 1e6;
  return lasting_error;
}

}  // namespace cuda_on_cpu
