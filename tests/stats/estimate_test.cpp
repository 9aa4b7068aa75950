#include "stats/estimate.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "base/random.hpp"

namespace trimtab::core {
namespace {

TEST(Median, OfOneValueHasNoInterval) {
  const Estimate estimate = estimate_median({3});
  EXPECT_EQ(estimate.value, 3);
  EXPECT_FALSE(estimate.interval);
}

TEST(Median, UsesTheTabulatedOrderStatistics) {
  for (const auto& [count, low, high] :
       {std::tuple{6, 1, 6}, {10, 2, 9}, {31, 10, 22}, {100, 40, 61}}) {
    std::vector<double> values(count);
    std::iota(values.rbegin(), values.rend(), 1);
    const Estimate estimate = estimate_median(values);
    EXPECT_EQ(estimate.value, (count + 1) / 2.0);
    EXPECT_EQ(estimate.interval->low, low);
    EXPECT_EQ(estimate.interval->high, high);
  }
}

TEST(Median, IntervalHoldsTheTrueMedianOfSkewedTimesAsOftenAsItClaims) {
  Random random(1);
  for (const int count : {2, 3, 5, 6, 12, 31}) {
    int held = 0;
    for (int run = 0; run < 1000; ++run) {
      std::vector<double> values(count);
      for (double& value : values) value = 1 - std::log(1 - random.uniform());
      const auto [low, high] = *estimate_median(values).interval;
      held += low <= 1 + std::log(2) && 1 + std::log(2) <= high ? 1 : 0;
    }
    EXPECT_GE(held, 920) << count;
    EXPECT_LE(held, 990) << count;
  }
}

TEST(TrimmedMean, IsStudentsIntervalWhenNothingIsTrimmed) {
  const Estimate estimate = estimate_trimmed_mean({1, 2, 3, 6}, 0.95);
  EXPECT_DOUBLE_EQ(estimate.value, 3);
  EXPECT_NEAR(estimate.interval->high, 3 + (3.182446 * std::sqrt(14.0 / 3 / 4)), 1e-5);
}

TEST(TrimmedMean, IgnoresADisturbedRun) {
  const Estimate estimate = estimate_trimmed_mean({1.0, 1.1, 0.9, 1.0, 1.05, 500}, 0.95);
  EXPECT_GT(estimate.interval->low, 0.8);
  EXPECT_LT(estimate.interval->high, 1.3);
}

}  // namespace
}  // namespace trimtab::core
