#pragma once

#include "backends/opencl/api.hpp"
#include "measure/plan.hpp"

namespace trimtab::core::opencl {

// How the problem's arguments differ from what the kernel takes; empty if they fit, or the driver
// does not say. The program must have been built from source, with -cl-kernel-arg-info.
[[nodiscard]] std::string argument_mismatch(Program* program, const EntryPoint& function);

}  // namespace trimtab::core::opencl
