#pragma once

#include "problem/known_names.hpp"
#include "problem/problem.hpp"

namespace trimtab::core {

// The part of check_problem that concerns kernels, their arguments and the reference.
// `visible` holds the limits, the constants and the `parameters`.
void check_target(const Problem& problem, const KernelTarget& target, const KnownNames& visible,
                  const KnownNames& parameters);

}  // namespace trimtab::core
