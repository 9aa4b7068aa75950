#include "analysis/score.hpp"

#include <algorithm>
#include <numeric>

#include "results/objective.hpp"

namespace trimtab::core {

void CostRange::add(std::optional<double> cost) {
  if (!cost) return;
  best = std::min(best, *cost);
  worst = std::max(worst, *cost);
}

double CostRange::score(std::optional<double> cost) const {
  if (!cost || *cost == best) return cost ? 1 : 0;
  if (best > 0 || worst < 0) return 1 / times_worse(*cost, best);
  return (worst - *cost) / (worst - best);
}

MeanScore mean_score(const std::vector<double>& scores) {
  const auto count = static_cast<double>(scores.size());
  const double mean = std::accumulate(scores.begin(), scores.end(), 0.0) / count;
  if (scores.size() == 1) return {mean};
  double squares = 0;
  for (const double score : scores) squares += std::pow(score - mean, 2);
  return {mean, std::sqrt(squares / (count * (count - 1)))};
}

}  // namespace trimtab::core
