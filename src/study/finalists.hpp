#pragma once

#include "results/figures.hpp"

namespace trimtab::core {

// The configurations that could be the best, or on the front, for all that the search can tell.
[[nodiscard]] std::vector<Point> pick_finalists(const Tuning& tuning, const Figures& figures);

}  // namespace trimtab::core
