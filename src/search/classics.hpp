#pragma once

// The strategies that other tuners have, for comparison. Each compares costs only by their order.

#include "search/strategy.hpp"

namespace trimtab::core {

[[nodiscard]] std::unique_ptr<Strategy> make_genetic(const StrategySetup& setup);
[[nodiscard]] std::unique_ptr<Strategy> make_evolution(const StrategySetup& setup);
[[nodiscard]] std::unique_ptr<Strategy> make_swarm(const StrategySetup& setup);
[[nodiscard]] std::unique_ptr<Strategy> make_annealing(const StrategySetup& setup);
[[nodiscard]] std::unique_ptr<Strategy> make_local(const StrategySetup& setup);

}  // namespace trimtab::core
