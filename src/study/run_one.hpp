#pragma once

#include "executor/executor.hpp"
#include "results/results.hpp"

namespace trimtab::core {

// Builds, checks and times one configuration, with no store. Parameters that `settings` leave out
// are as in the default. The tuning holds that one trial.
[[nodiscard]] Tuning run_one(Problem problem, const Settings& settings,
                             const ExecutorOptions& options, std::optional<std::uint32_t> samples,
                             const StopFlag& stop);

}  // namespace trimtab::core
