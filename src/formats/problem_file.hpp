#pragma once

#include "problem/problem.hpp"

namespace trimtab::core {

// Reads a TOML problem (docs/problem-file.md). Throws an InputError with the file and the line.
[[nodiscard]] Problem read_problem(const Path& file);

}  // namespace trimtab::core
