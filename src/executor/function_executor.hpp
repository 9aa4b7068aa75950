#pragma once

#include "executor/executor.hpp"

namespace trimtab::core {

// Calls the caller's function in the caller's process and thread. An exception is a crashed trial;
// a real crash or a hang is not contained.
[[nodiscard]] std::unique_ptr<Executor> open_function_executor(Problem problem,
                                                               const ExecutorOptions& options,
                                                               std::shared_ptr<Workshop> workshop);

}  // namespace trimtab::core
