#pragma once

#include "formats/toml_tree.hpp"
#include "problem/problem.hpp"

namespace trimtab::core {

// Reads a problem in TOML (docs/problem-file.md) or T1 (docs/t1.md), told apart by content; or
// the benchmark that "suite:NAME" names. Throws an InputError with the file and the line.
[[nodiscard]] Problem read_problem(const Path& file);

// From the tables of a problem file, wherever they come from. It has no file and no folder yet, and
// its errors are at `place`.
[[nodiscard]] Problem problem_from_tree(const TomlNode& tree, const std::string& place);

// By its extension. Headers do not count, since we write those too.
[[nodiscard]] bool names_source_code(const Path& file);

// Where either will do: whether the file is to be read as results, and not as a problem.
[[nodiscard]] bool holds_results(const Path& file);

}  // namespace trimtab::core
