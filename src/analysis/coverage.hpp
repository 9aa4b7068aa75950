#pragma once

#include <optional>
#include <string>

#include "results/results.hpp"

namespace trimtab::core {

// The evidence that a tuning lacks valid configurations, if there is any. A store's constraints
// settle that. A recording has none, so it is judged by the pattern of what is missing.
[[nodiscard]] std::optional<std::string> why_partial(const Tuning& tuning);

}  // namespace trimtab::core
