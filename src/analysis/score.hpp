#pragma once

#include <cmath>
#include <optional>
#include <vector>

namespace trimtab::core {

// The costs that a search could have found.
struct CostRange {
  double best = INFINITY;
  double worst = -INFINITY;

  void add(std::optional<double> cost);
  [[nodiscard]] bool empty() const { return best > worst; }
  // The best cost / this one, and 0 for none. Where costs reach or cross zero a ratio means
  // nothing, so it is then the share of the way from the worst to the best.
  [[nodiscard]] double score(std::optional<double> cost) const;
};

struct MeanScore {
  double mean = 0;
  std::optional<double> standard_error;  // none from one seed
};

[[nodiscard]] MeanScore mean_score(const std::vector<double>& scores);

}  // namespace trimtab::core
