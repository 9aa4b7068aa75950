#include <utility>

#include "copies.hpp"
#include "kernels.hpp"
#include "memory.hpp"
#include "streams.hpp"

namespace cuda_on_cpu {
namespace {

cudaError_t last_error = cudaSuccess;
const void* probed_kernel = nullptr;

cudaError_t noted(cudaError_t error) {
  if (error != cudaSuccess) last_error = error;
  return error;
}

cudaError_t noted(cudaError_t error, cudaStream_t queued_on) {
  finish_by_chance(queued_on);
  return noted(error);
}

cudaError_t check_device(int device) {
  return device >= 0 && device < device_count() ? cudaSuccess
                                                : fail(cudaErrorInvalidDevice, "no such device");
}

cudaError_t check_copy(const Copy& copy, cudaMemcpyKind kind) {
  if (copy.width == 0) return cudaSuccess;
  const int to = owner_of(copy.to), from = owner_of(copy.from);
  if (kind != cudaMemcpyDefault && kind != 2 * (from >= 0) + (to >= 0))
    return fail(cudaErrorInvalidValue, "a copy's ends are not where its kind says");
  if (to >= 0 && from >= 0 && to != from &&
      (allocation_at(copy.to)->is_mapped || allocation_at(copy.from)->is_mapped))
    return fail(cudaErrorInvalidValue,
                "only cudaMemcpyPeer takes mapped memory to or from another device");
  if (copy.height > 1 && copy.width > std::min(copy.to_pitch, copy.from_pitch))
    return fail(cudaErrorInvalidPitchValue, "a copy is wider than its pitch");
  return cudaSuccess;
}

}  // namespace

bool is_probing = false;

void answer_probe() { probed_kernel = __builtin_return_address(0); }

void launch_from_host(const Shape& shape, Call call, void* const* arguments, const size_t* sizes) {
  is_probing = true;
  call(nullptr, arguments);
  is_probing = false;
  noted(launch({nullptr, probed_kernel, 0, call, sizes, true}, shape, arguments, 1), shape.stream);
}

}  // namespace cuda_on_cpu

using namespace cuda_on_cpu;

cudaError_t cudaPeekAtLastError() { return lasting_error ? lasting_error : last_error; }
cudaError_t cudaGetLastError() { return std::exchange(last_error, lasting_error); }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = device_count();
  return cudaSuccess;
}
cudaError_t cudaGetDevice(int* device) {
  *device = current_device;
  return cudaSuccess;
}
cudaError_t cudaSetDevice(int device) {
  if (const cudaError_t error = check_device(device)) return noted(error);
  current_device = device;
  return cudaSuccess;
}
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int device) {
  if (const cudaError_t error = check_device(device)) return noted(error);
  return noted(get_attribute(value, which));
}
cudaError_t cudaDeviceSynchronize() { return noted(finish(end_of_device(current_device))); }
cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  *can = 0;
  return noted(check_device(device) ? cudaErrorInvalidDevice : check_device(peer));
}
cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) {
  return noted(fail(cudaErrorInvalidDevice, "the mock's devices cannot access each other"));
}

cudaError_t cudaMalloc(void** memory, size_t size) {
  return noted(allocate(memory, size, current_device));
}
cudaError_t cudaHostAlloc(void** memory, size_t size, unsigned) {
  return noted(allocate(memory, size, pinned));
}
cudaError_t cudaFree(void* memory) {
  finish_everything();
  return noted(release(memory));
}
cudaError_t cudaFreeHost(void* memory) { return cudaFree(memory); }

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  const Copy copy{to, from, width, height, to_pitch, from_pitch};
  if (const cudaError_t error = check_copy(copy, kind)) return noted(error);
  return noted(copy_in_default_stream(copy), nullptr);
}
cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  const Copy copy{to, from, width, height, to_pitch, from_pitch};
  if (const cudaError_t error = check_copy(copy, kind)) return noted(error);
  return noted(enqueue_copy(copy, stream), stream);
}
cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, size, from, size, size, 1, kind);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}
cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t size, cudaStream_t stream) {
  if (size > 0 && (owner_of(to) != to_device || owner_of(from) != from_device))
    return noted(fail(cudaErrorInvalidValue, "a copy's ends are not on the devices that it names"));
  return noted(enqueue_copy({to, from, size}, stream), stream);
}
// It is ordered with all the work of both devices.
cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t size) {
  for (const int device : {current_device, to_device, from_device}) finish(end_of_device(device));
  if (const cudaError_t error = cudaMemcpyPeerAsync(to, to_device, from, from_device, size))
    return error;
  return cudaStreamSynchronize(nullptr);
}
cudaError_t cudaMemsetAsync(void* to, int byte, size_t size, cudaStream_t stream) {
  const unsigned char element = byte;
  return noted(enqueue_fill(to, &element, 1, size, stream), stream);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  *stream = create_stream(!(flags & cudaStreamNonBlocking));
  return cudaSuccess;
}
cudaError_t cudaStreamDestroy(cudaStream_t) { return noted(lasting_error); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return noted(finish(end_of(stream))); }
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  enqueue(stream, nullptr, {event->mark});
  return noted(lasting_error);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  *event = new CUevent_st{current_device, !(flags & cudaEventDisableTiming)};
  return cudaSuccess;
}
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return noted(record(event, stream));
}
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return noted(finish({event->mark})); }
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return noted(elapsed_time(milliseconds, start, end));
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute which, int value) {
  return noted(kernel_at(kernel).set_attribute(which, value));
}
