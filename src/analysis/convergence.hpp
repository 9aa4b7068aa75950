#pragma once

#include <vector>

#include "analysis/landscape.hpp"

namespace trimtab::core {

// Random search that draws no trial twice. A failure costs a draw and scores 0, as in a replay.
struct RandomSearch {
  struct Step {
    std::size_t draws = 0;
    // Of the best score so far, over all possible searches.
    double mean = 0;
    double median = 0;
  };
  struct Target {
    double score = 0;
    std::size_t configurations = 0;  // that reach it
    std::size_t median_draws = 0;    // the fewest with which half of all searches do
    double mean_draws = 0;
  };

  std::vector<Step> curve;      // at 1, 2, 5, 10, 20, ... draws, and at all of them
  std::vector<Target> targets;  // for the scores 0.9, 0.95 and 0.99
};

// Exact, from order statistics. The landscape must have a best.
[[nodiscard]] RandomSearch find_convergence(const Landscape& landscape);

}  // namespace trimtab::core
