#include "backends/cuda/support_kernels.hpp"

namespace trimtab::core {

const std::string_view support_kernels = R"cuda(
using u64 = unsigned long long;
struct Gate { unsigned open, gave_up; u64 cycles, nanoseconds; };
struct Findings { u64 stray_write, first_bad, bad_count_less_one; };

#define FOR_EACH(i, count) \
  _Pragma("unroll 1") \
  for (u64 i = blockIdx.x * u64(blockDim.x) + threadIdx.x; i < (count); i += gridDim.x * u64(blockDim.x))

__device__ u64 now() {
  u64 time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__device__ u64 next_tick() {
  const u64 start = now();
  u64 time = start;
  while (time == start) time = now();
  return time;
}

// Holds the stream until the host has queued all the timed work, so that no sample includes the
// host's delays. It gives up after `patience` ns, because a launch may itself wait for the stream.
// Meanwhile it counts cycles between two ticks of the wall clock.
extern "C" __global__ void hold(volatile Gate* gate, u64 patience) {
  const u64 start = next_tick();
  const long long first_cycle = clock64();
  while (now() - start < (gate->open ? 8000 : patience)) {}
  const u64 end = next_tick();
  gate->cycles = clock64() - first_cycle;
  gate->nanoseconds = end - start;
  gate->gave_up = !gate->open;
}

extern "C" __global__ void complement(unsigned char* to, const unsigned char* from, u64 bytes) {
  FOR_EACH(i, bytes / 8) reinterpret_cast<u64*>(to)[i] = ~reinterpret_cast<const u64*>(from)[i];
  FOR_EACH(i, bytes % 8) to[bytes - 1 - i] = ~from[bytes - 1 - i];
}

// `whole` is `size` bytes: a band, the buffer from `first` to `last`, and another band.
extern "C" __global__ void check_bands(const unsigned char* whole, u64 size, u64 first, u64 last,
                                       unsigned word, Findings* findings) {
  FOR_EACH(i, size - (last - first)) {
    const u64 at = i < first ? i : i + (last - first);
    if (whole[at] != (word >> (at % 4 * 8) & 0xff)) atomicMin(&findings->stray_write, at);
  }
}

template <class Element>
__device__ bool is_same(const void* got, const void* want, u64 i) {
  return static_cast<const Element*>(got)[i] == static_cast<const Element*>(want)[i];
}

template <class Element>
__device__ bool is_close(const void* gots, const void* wants, u64 i, double rtol, double atol) {
  const double got = static_cast<const Element*>(gots)[i];
  const double want = static_cast<const Element*>(wants)[i];
  const double gap = fabs(got - want);
  return got == want || (isfinite(gap) && gap <= atol + rtol * fabs(want));
}

extern "C" __global__ void compare(const void* got, const void* want, u64 count, int size,
                                   int tolerant, double rtol, double atol, Findings* findings) {
  u64 first_bad = 0, bad_count = 0;
  FOR_EACH(i, count) {
    const bool good = tolerant ? (size == 4 ? is_close<float>(got, want, i, rtol, atol)
                                            : is_close<double>(got, want, i, rtol, atol))
                      : size == 4 ? is_same<unsigned>(got, want, i)
                      : size == 8 ? is_same<u64>(got, want, i)
                      : size == 2 ? is_same<unsigned short>(got, want, i)
                                  : is_same<unsigned char>(got, want, i);
    if (!good && bad_count++ == 0) first_bad = i;
  }
  if (bad_count == 0) return;
  atomicMin(&findings->first_bad, first_bad);
  atomicAdd(&findings->bad_count_less_one, bad_count);
}
)cuda";

}  // namespace trimtab::core
