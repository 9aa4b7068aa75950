#pragma once

#include "executor/executor.hpp"
#include "results/assessment.hpp"
#include "study/progress.hpp"

namespace trimtab::core {

struct AssessOptions {
  ExecutorOptions executor;
  std::int64_t cores = 1;
  bool scaling = false;
};

// Runs a program once under the hooks. Its command may name {threads} or {ranks}, which is then
// `cores`. Throws if it fails, or cannot be hooked.
[[nodiscard]] Assessment assess(const Problem& program, const AssessOptions& options,
                                const StopFlag& stop, Listener& listener);

}  // namespace trimtab::core
