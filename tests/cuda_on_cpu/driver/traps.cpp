#include "traps.hpp"

#include <signal.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "fibers.hpp"

namespace cuda_on_cpu {

constexpr size_t shared_margin = 32 << 10;
alignas(1024) unsigned char dynamic_shared_memory[most_shared_memory + shared_margin];

// How the records of g++'s -fsanitize checks begin.
struct SourcePlace {
  const char* file;
  unsigned line;
};

namespace {

[[noreturn]] void fault_at(const SourcePlace& place, cudaError_t error, const char* what) {
  const std::string reason = place.file + (":" + std::to_string(place.line)) + ": " + what;
  if (is_in_kernel()) fault(error, reason);
  std::fprintf(stderr, "%s\n", reason.c_str());
  std::abort();
}

}  // namespace

extern "C" void __ubsan_handle_type_mismatch_v1_abort(void* place, void*) {
  fault_at(*static_cast<SourcePlace*>(place), cudaErrorMisalignedAddress, "a misaligned access");
}

extern "C" void __ubsan_handle_out_of_bounds_abort(void* place, void*) {
  fault_at(*static_cast<SourcePlace*>(place), cudaErrorIllegalAddress,
           "an index is outside its array");
}

void trap() {
  fault(cudaErrorLaunchFailure, "a trap, or a texture read as a type of another size");
}

void run_with_traps(size_t shared_memory, const std::function<void()>& kernel) {
  // Not the poison, since a stray write may well be of that.
  constexpr unsigned char untouched = 0xfe;
  const std::span margin(dynamic_shared_memory + shared_memory, shared_margin);
  std::ranges::fill(margin, untouched);

  struct sigaction ours = {}, theirs = {};
  ours.sa_handler = [](int) {
    fault(cudaErrorIllegalAddress, "an address is outside this device's memory");
  };
  ours.sa_flags = SA_NODEFER;
  sigaction(SIGSEGV, &ours, &theirs);
  kernel();
  sigaction(SIGSEGV, &theirs, nullptr);

  if (lasting_error == cudaSuccess && std::ranges::count(margin, untouched) != shared_margin)
    lasting_error = fail(cudaErrorIllegalAddress, "a write past the end of dynamic shared memory");
}

}  // namespace cuda_on_cpu
