#pragma once

// The code that we write around the user's. Because the compiler sees the call, a function needs no
// extern "C", and arguments that do not fit it are an error.

#include "measure/plan.hpp"

namespace trimtab::core {

// The job's declarations, then its macros as #define lines.
[[nodiscard]] std::string parameter_lines(const BuildJob& job);

// An #include of the user's source, and then what `calls_of` needs.
[[nodiscard]] std::string included_source(const BuildJob& job);

// An expression for each function, that takes its arguments from `trimtab_operands`.
[[nodiscard]] std::vector<std::string> calls_of(const BuildJob& job);

// The function that HostFunction calls. `ending` is its last statements.
[[nodiscard]] std::string entry_function(const BuildJob& job,
                                         std::string_view ending = "return 1;");

// From a C compiler's warnings about a call: a buffer whose numbers are of the wrong type.
[[nodiscard]] std::optional<std::string> mismatched_buffer(std::string_view log);

}  // namespace trimtab::core
