#pragma once

#include <functional>
#include <span>

#include "machine.hpp"

namespace cuda_on_cpu {

// Runs `thread` for every thread of every block, or until one faults.
void run_grid(const Shape& shape, std::span<unsigned char> static_shared_memory,
              const std::function<void()>& thread);

// The running thread's index in its block.
int thread_number();
bool is_in_kernel();

// Ends the running kernel, and sets `lasting_error`.
[[noreturn]] void fault(cudaError_t error, const std::string& reason);

}  // namespace cuda_on_cpu
