#pragma once

#include <span>
#include <string>
#include <vector>

#include "results/results.hpp"

namespace trimtab::core {

// The factors whose main effect on some response is both real and large, from the largest share of
// a response's mean to the smallest. With no real effect, at most about 5% of screenings select
// any. With no `factors`, all that vary are candidates. docs/analysis.md has the rules.
[[nodiscard]] std::vector<std::string> select_factors(const Tuning& tuning,
                                                      std::span<const std::string> responses,
                                                      std::span<const std::string> factors = {});

}  // namespace trimtab::core
