#pragma once

#include "search/strategy.hpp"

namespace trimtab::core {

// Proposes the point from which a Gaussian process expects the most (docs/search.md).
[[nodiscard]] std::unique_ptr<Strategy> make_bayesian(const StrategySetup& setup);

}  // namespace trimtab::core
