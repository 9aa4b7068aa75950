#pragma once

#include "executor/executor.hpp"

namespace trimtab::core {

// Builds whole programs in the pool, and runs them one at a time with the pool idle.
[[nodiscard]] std::unique_ptr<Executor> open_command_executor(Problem problem,
                                                              const ExecutorOptions& options,
                                                              std::shared_ptr<Workshop> workshop);

}  // namespace trimtab::core
