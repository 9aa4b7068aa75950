#include "stats/normal_scores.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "stats/distributions.hpp"

namespace trimtab::core {

std::vector<float> normal_scores(std::span<const double> values) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) order.push_back(i);
  }
  std::ranges::sort(order, {}, [&](std::size_t i) { return values[i]; });
  std::vector<float> scores(values.size(), std::numeric_limits<float>::quiet_NaN());
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    while (end < order.size() && values[order[end]] == values[order[first]]) ++end;
    const double score =
        normal_quantile(static_cast<double>(first + end) / static_cast<double>(2 * order.size()));
    for (std::size_t i = first; i < end; ++i) scores[order[i]] = static_cast<float>(score);
  }
  return scores;
}

float expected_excess(float mean, float deviation) {
  constexpr int reach = 12;  // in deviations, to either side
  constexpr int steps = 64;  // in one deviation
  static const auto table = [] {
    std::array<float, (2 * reach * steps) + 2> values{};
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double z = (static_cast<double>(i) / steps) - reach;
      const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
      values[i] = static_cast<float>((z * std::erfc(-z / std::numbers::sqrt2) / 2) + density);
    }
    return values;
  }();
  const float z = mean / deviation;
  if (!(std::abs(z) < reach)) return z > 0 ? mean : 0;
  const float place = (z + reach) * steps;
  const auto below = static_cast<std::size_t>(place);
  return deviation *
         (table[below] + ((place - static_cast<float>(below)) * (table[below + 1] - table[below])));
}

}  // namespace trimtab::core
