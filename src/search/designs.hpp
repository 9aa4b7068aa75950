#pragma once

#include "search/strategy.hpp"

namespace trimtab::core {

// `row` has an entry for each parameter with several values. Low and high are a parameter's least
// and greatest number, or its first and last value if any is text.
[[nodiscard]] Point design_point(const std::vector<Parameter>& parameters,
                                 const std::vector<bool>& row);

// The distinct rows that are in the space. Each throws past its design's limit, or if none is.
[[nodiscard]] std::vector<Point> plackett_burman_points(const Space& space);
[[nodiscard]] std::vector<Point> factorial_points(const Space& space);

}  // namespace trimtab::core
