#pragma once

#include "results/results.hpp"

namespace trimtab::core {

// A table's text has no order, so its high level is the one that is named so, or else the later in
// the alphabet, as "on" and "yes" are.
[[nodiscard]] bool is_higher_in_a_table(const Value& value, const Value& other);

// The positions of a parameter's values, from low to high: numbers by size, and text as listed.
[[nodiscard]] std::vector<std::uint32_t> rising_levels(const Description& description,
                                                       std::size_t parameter);

}  // namespace trimtab::core
