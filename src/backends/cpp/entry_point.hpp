#pragma once

#include "measure/plan.hpp"

namespace trimtab::core {

// The code that includes the user's source and calls their function. Because the compiler
// sees the call, the function needs no extern "C", and arguments that do not fit it are an error.
[[nodiscard]] std::string entry_point_source(const BuildJob& job);

// From a C compiler's warnings about that call: a buffer whose numbers are of the wrong type.
[[nodiscard]] std::optional<std::string> mismatched_buffer(std::string_view log);

}  // namespace trimtab::core
