#pragma once

#include <cstdint>
#include <vector>

#include "stats/regression_tree.hpp"

namespace trimtab::core {

// Each row is predicted by the trees that were grown without it.
struct OutOfBagFit {
  double r_squared = 0;
  std::vector<double> drops;  // by feature: how far R squared falls when its column is shuffled
};

// Breiman's bagged trees. The table needs a feature, and responses that differ.
[[nodiscard]] OutOfBagFit fit_random_forest(const LevelTable& table, std::uint64_t seed);

}  // namespace trimtab::core
