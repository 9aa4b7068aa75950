#pragma once

#include "executor/workshop.hpp"

namespace trimtab::core {

// Throws if the problem sets a clock, and the options do not allow it.
void require_leave_for_clocks(const Problem& problem, const ExecutorOptions& options);

// Has each configuration measured at its own clocks, if the problem sets any. Throws if the machine
// does not offer one of the values.
[[nodiscard]] std::unique_ptr<Executor> with_clocks(std::unique_ptr<Executor> inner,
                                                    Workshop& workshop);

}  // namespace trimtab::core
