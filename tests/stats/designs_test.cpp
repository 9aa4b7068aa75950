#include "stats/designs.hpp"

#include <gtest/gtest.h>

#include <set>

#include "base/error.hpp"

namespace trimtab::core {
namespace {

int sum_of_products(const Design& design, const std::vector<std::size_t>& columns) {
  int sum = 0;
  for (const std::vector<bool>& row : design) {
    int product = 1;
    for (const std::size_t column : columns) product *= row.at(column) ? 1 : -1;
    sum += product;
  }
  return sum;
}

TEST(PlackettBurman, IsBalancedAndOrthogonalInTheFewestRowsForEveryCount) {
  for (std::size_t factors = 1; factors <= 127; ++factors) {
    const Design design = plackett_burman(factors, false);
    ASSERT_EQ(design.size(), (factors + 4) / 4 * 4);
    ASSERT_EQ(design.front(), std::vector<bool>(factors, true));
    for (std::size_t i = 0; i < factors; ++i) {
      ASSERT_EQ(sum_of_products(design, {i}), 0) << factors;
      for (std::size_t j = 0; j < i; ++j) ASSERT_EQ(sum_of_products(design, {i, j}), 0) << factors;
    }
  }
}

TEST(PlackettBurman, FoldedOverFreesMainEffectsOfPairs) {
  const Design design = plackett_burman(11, true);
  ASSERT_EQ(design.size(), 24U);
  EXPECT_NE(sum_of_products(plackett_burman(11, false), {0, 1, 2}), 0);
  for (std::size_t i = 0; i < 11; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      for (std::size_t k = 0; k < j; ++k) EXPECT_EQ(sum_of_products(design, {i, j, k}), 0);
    }
  }
}

TEST(FullFactorial, HasEveryCombinationOnce) {
  const Design design = full_factorial(5);
  EXPECT_EQ(design.size(), 32U);
  EXPECT_EQ(std::set(design.begin(), design.end()).size(), 32U);
  EXPECT_EQ(design.front(), std::vector<bool>(5, true));
}

TEST(Designs, PastTheirLimitsAreRefused) {
  EXPECT_THROW((void)plackett_burman(0, false), InputError);
  EXPECT_THROW((void)plackett_burman(128, false), InputError);
  EXPECT_THROW((void)full_factorial(21), InputError);
}

}  // namespace
}  // namespace trimtab::core
