#pragma once

#include "problem/problem.hpp"

namespace trimtab::core {

// Reads a problem in TOML (docs/problem-file.md) or T1 (docs/t1.md), told apart by content. Throws
// an InputError with the file and the line.
[[nodiscard]] Problem read_problem(const Path& file);

}  // namespace trimtab::core
