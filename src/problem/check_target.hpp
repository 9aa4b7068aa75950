#pragma once

#include "problem/known_names.hpp"
#include "problem/problem.hpp"

namespace trimtab::core {

// The part of check_problem that concerns kernels, their arguments and the reference.
// `visible` holds the limits, the constants and the `parameters`.
void check_target(const Problem& problem, const KernelTarget& target, const KnownNames& visible,
                  const KnownNames& parameters);

// Likewise for a command.
void check_target(const Problem& problem, const CommandTarget& target, const KnownNames& visible);

void check_environment(const std::vector<EnvironmentVariable>& environment,
                       const KnownNames& visible);

}  // namespace trimtab::core
