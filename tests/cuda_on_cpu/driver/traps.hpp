#pragma once

#include <functional>

#include "machine.hpp"

namespace cuda_on_cpu {

// Makes a bad address in `kernel`, or a write past its dynamic shared memory, a fault.
void run_with_traps(size_t shared_memory, const std::function<void()>& kernel);

}  // namespace cuda_on_cpu
