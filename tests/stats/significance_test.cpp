#include "stats/significance.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace trimtab::core {
namespace {

TEST(Holm, StepsDownAndStopsAtTheFirstThatFails) {
  EXPECT_EQ(holm_rejects(std::vector{0.04, 0.012, 0.016, 0.03}, 0.05),
            (std::vector{false, true, true, false}));
}

TEST(Lenth, IgnoresTheLargeContrasts) {
  EXPECT_DOUBLE_EQ(pseudo_standard_error({1, -2, 3, -4, 5, 100, -200}), 4.5);
}

TEST(FTest, WithNoErrorIsCertain) {
  EXPECT_EQ(f_test({1, 1}, {0, 4}), 0);
  EXPECT_EQ(f_test({0, 1}, {0, 4}), 1);
}

TEST(Hotelling, MatchesTheClosedFormInTwoDimensions) {
  // The gap (1, -1) against the pooled scatter [[8, 4], [4, 8]] is at 1/2, and F(2, 7) has the
  // tail (1 + 2.5 / 2)^-3.5 there.
  const Cloud one{5, {1, 0}, {4, 2, 2, 4}};
  const Cloud other{5, {0, 1}, {4, 2, 2, 4}};
  EXPECT_NEAR(*hotelling_test(one, other), std::pow(2.25, -3.5), 1e-12);
}

TEST(Hotelling, TakesProportionalValuesAsOne) {
  const double alone = *hotelling_test({5, {1}, {4}}, {5, {2}, {4}});
  const std::vector<double> scatter = {4, 12, 12, 36};
  EXPECT_NEAR(*hotelling_test({5, {1, 3}, scatter}, {5, {2, 6}, scatter}), alone, 1e-12);
  EXPECT_EQ(*hotelling_test({5, {1, 3}, scatter}, {5, {2, 7}, scatter}), 0);
}

TEST(Hotelling, ClaimsLittleFromFewRuns) {
  const Cloud single{1, {1, 5}, {0, 0, 0, 0}};
  EXPECT_FALSE(hotelling_test(single, single));
  EXPECT_GT(*hotelling_test(single, {2, {2, 3}, {1, 1, 1, 1}}), 0.05);
}

}  // namespace
}  // namespace trimtab::core
