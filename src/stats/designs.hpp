#pragma once

#include <cstddef>
#include <vector>

namespace trimtab::core {

// The rows of a two-level experiment, with one entry for each factor; true is the high level.
using Design = std::vector<std::vector<bool>>;

inline constexpr std::size_t most_screened_factors = 127;
inline constexpr std::size_t most_factorial_factors = 20;

// Balanced, orthogonal columns, in the least multiple of 4 above `factors` rows. The first row is
// all-high. Folding over adds each row's opposite, which frees main effects of two-factor
// interactions. Throws an InputError unless there are 1 to 127 factors.
[[nodiscard]] Design plackett_burman(std::size_t factors, bool fold_over);

// Every combination, from all-high to all-low. Throws an InputError past 20 factors.
[[nodiscard]] Design full_factorial(std::size_t factors);

}  // namespace trimtab::core
