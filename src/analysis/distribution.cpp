#include "analysis/distribution.hpp"

#include <algorithm>
#include <cmath>

namespace trimtab::core {
namespace {

double quantile_of(const std::vector<double>& sorted, double share) {
  const double position = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   position - std::floor(position));
}

}  // namespace

Distribution find_distribution(const Landscape& landscape) {
  Distribution distribution;
  auto& [quartiles, histogram] = distribution;
  for (std::size_t i = 0; i < quartiles.size(); ++i)
    quartiles[i] = landscape.value(quantile_of(landscape.ranked, static_cast<double>(i) / 4));
  std::ranges::sort(quartiles);
  for (const double cost : landscape.ranked) {
    const auto bin =
        static_cast<std::size_t>(landscape.score(cost) * static_cast<double>(histogram.size()));
    ++histogram[std::min(bin, histogram.size() - 1)];
  }
  return distribution;
}

Finding<double> speedup_over_median(const Landscape& landscape) {
  const double median = quantile_of(landscape.ranked, 0.5);
  if (!landscape.has_ratios() || median == 0) return {.why_absent = no_ratios_reason};
  return {times_worse(median, landscape.ranked.front())};
}

}  // namespace trimtab::core
