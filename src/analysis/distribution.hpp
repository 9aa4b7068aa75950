#pragma once

#include <array>

#include "analysis/finding.hpp"
#include "analysis/landscape.hpp"

namespace trimtab::core {

// Of the configurations that have a value.
struct Distribution {
  // The objective's least value, its quartiles and its greatest, interpolated linearly.
  std::array<double, 5> quartiles{};
  // How many have a score in [0, 0.05), [0.05, 0.1) and so on to [0.95, 1].
  std::array<std::size_t, 20> histogram{};
};

// Both need a landscape that has a best.

[[nodiscard]] Distribution find_distribution(const Landscape& landscape);
// How many times better the best is than the median.
[[nodiscard]] Finding<double> speedup_over_median(const Landscape& landscape);

}  // namespace trimtab::core
