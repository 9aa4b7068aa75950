#pragma once

#include "executor/executor.hpp"
#include "results/results.hpp"

namespace trimtab::core {

// Throws for an objective that the problem does not give. Empty text is the default: the first
// value that a function returns, and otherwise the time.
[[nodiscard]] std::vector<Objective> objectives_for(const Problem& problem,
                                                    const std::string& text);

// A tuning of the executor's problem, with no trials yet.
[[nodiscard]] Tuning describe(Executor& executor, const ExecutorOptions& options,
                              std::vector<Objective> objectives);

// As Description::reference.
[[nodiscard]] std::string reference_kind(const Problem& problem);

[[nodiscard]] NamedValues without_places(const Settings& settings);

}  // namespace trimtab::core
