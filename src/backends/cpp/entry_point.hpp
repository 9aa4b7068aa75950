#pragma once

#include "measure/plan.hpp"

namespace trimtab::core {

// The code that includes the user's source and calls their function. Because the compiler
// sees the call, the function needs no extern "C", and arguments that do not fit it are an error.
[[nodiscard]] std::string entry_point_source(const BuildJob& job);

}  // namespace trimtab::core
