#pragma once

// A problem that is typed in place of a file: trimtab tune -p 'threads=1,2' -- ./app {threads}

#include "cli/command.hpp"
#include "problem/problem.hpp"

namespace trimtab::cli {

[[nodiscard]] std::vector<Option> one_liner_options();

// The problem after "--", or else the one in PROBLEM, with --flush-cache applied.
[[nodiscard]] core::Problem problem_from(const Arguments& arguments);

}  // namespace trimtab::cli
