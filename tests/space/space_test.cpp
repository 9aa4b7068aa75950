#include "space/space.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/text.hpp"
#include "space/spaces.hpp"

namespace trimtab::core {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> listed(const Space& space) {
  std::vector<std::string> texts;
  for (const Point& point : take(space.in_order())) {
    texts.push_back(to_text(configuration_at(space.parameters(), point)));
  }
  return texts;
}

std::string error_of(const Definitions& definitions, const std::vector<std::string>& texts) {
  return error_from([&] { return space_of(definitions, texts); });
}

// A constraint for each pair of neighbours among x0, x1 and so on.
std::vector<std::string> chain(int count, const std::string& relation,
                               const std::string& end = "") {
  std::vector<std::string> texts;
  for (int i = 1; i < count; ++i) texts.push_back(format("x{} {} x{}{}", i - 1, relation, i, end));
  return texts;
}

std::string sum_of(int count) {
  std::string text = "x0";
  for (int i = 1; i < count; ++i) text += format(" + x{}", i);
  return text;
}

void expect_new_valid_points(const Space& space, std::size_t count) {
  for (const PointStream& stream : {space.shuffled(1), space.in_order()}) {
    const std::vector<Point> points = take(stream, count);
    EXPECT_EQ(std::set(points.begin(), points.end()).size(), count);
    for (const Point& point : points) ASSERT_TRUE(space.contains(point));
  }
  EXPECT_EQ(take(space.shuffled(2), 20), take(space.shuffled(2), 20));
  EXPECT_NE(take(space.shuffled(2), 20), take(space.shuffled(3), 20));
}

TEST(Space, SeesAConstantFromAnExpressionAndFromACallback) {
  const Definitions tiles = {{"T", "[1, 2, 3, 5, 8, 64]"}};
  std::int64_t n = 96;
  const Predicate divides = [n](const NamedValues& values) {
    return n % std::get<std::int64_t>(values.at(0).value) == 0;
  };
  const auto divisors = ElementsAre("T=1", "T=2", "T=3", "T=8");

  EXPECT_THAT(listed(space_of(tiles, {"N % T == 0"}, {{"N", n}})), divisors);
  EXPECT_THAT(listed(Space(parameters_of(tiles), {{"divides", divides}}, {})), divisors);
  EXPECT_EQ(error_from([&] { return space_of(tiles, {"NN % T == 0"}, {{"N", n}}); }),
            "p.toml:11: error: constraint 'c1': unknown name 'NN', in \"NN % T == 0\"\n"
            "  fix: did you mean 'N'?");
}

TEST(Space, IgnoresParenthesesAroundAConstraint) {
  const std::vector<Point> four = {{0, 0}, {1, 0}, {1, 1}, {2, 0}};
  for (const char* text : {"X>=Y", "(X>=Y)", "((X>=Y))"}) {
    const Space space = space_of({{"X", "16, 32, 64"}, {"Y", "16, 32, 64"}}, {"X*Y<=1024", text});
    EXPECT_EQ(space.size(), 4U);
    EXPECT_EQ(take(space.in_order()), four);
    EXPECT_THAT(take(space.shuffled(5)), testing::UnorderedElementsAreArray(four));
    EXPECT_THAT(space.neighbours({1, 0}), ElementsAre(four[0], four[3], four[2]));
    EXPECT_THAT(space.neighbours({2, 0}), ElementsAre(four[1]));
  }
}

TEST(Space, LetsOneParametersBoundDependOnAnother) {
  const Space space = space_of({{"algorithm", "['A', 'B']"}, {"block", "range(1, 61)"}},
                               {"60 % block == 0", "block <= (10 if algorithm == 'A' else 30)"});
  const std::vector<Point> points = take(space.shuffled(1));

  EXPECT_EQ(space.size(), 18U);
  EXPECT_EQ(points.size(), 18U);
  EXPECT_EQ(std::ranges::count(points, 0U, [](const Point& point) { return point[0]; }), 7);
}

TEST(Space, HasOnePointWithoutParameters) {
  const Space space = space_of({}, {"1 < 2"});
  EXPECT_EQ(space.cartesian(), "1");
  EXPECT_EQ(space.size(), 1U);
  EXPECT_THAT(take(space.in_order()), ElementsAre(Point()));
  EXPECT_THAT(take(space.shuffled(1)), ElementsAre(Point()));
  EXPECT_TRUE(space.contains(space.first()));
}

TEST(Space, CountsARepeatedValueOnceAndTellsTypesApart) {
  EXPECT_THAT(listed(space_of({{"x", "[1, 1.0, True, 1, 2, 1.0]"}}, {})),
              ElementsAre("x=1", "x=1.0", "x=true", "x=2"));
}

TEST(Space, LetsAParameterHideAConstant) {
  EXPECT_THAT(listed(space_of({{"n", "1, 2"}, {"m", "2"}}, {"n == m"}, {{"n", 9}, {"m", 1}})),
              ElementsAre("n=2 m=2"));
}

TEST(Space, RefusesBadParameters) {
  EXPECT_EQ(error_of({{"x", "[]"}}, {}),
            "p.toml:1: error: parameter 'x' has no values\n  fix: give it at least one");
  EXPECT_THAT(error_of({{"x", "[1, math.inf]"}}, {}), HasSubstr("'x' has the value inf"));
  EXPECT_THAT(error_of({{"x", "float('nan')"}}, {}), HasSubstr("'x' has the value nan"));
  EXPECT_THAT(error_of({{"x", "1"}, {"x", "2"}}, {}), HasSubstr("'x' is declared twice"));
  EXPECT_THAT(error_of(alike(1001, "1"), {}), HasSubstr("'x1000' passes the limit of 1,000"));
  EXPECT_THAT(error_from([] { return Space({{"x", std::vector<Value>(1'000'001)}}, {}, {}); }),
              HasSubstr("'x' has 1000001 values, past the limit of 1,000,000"));
}

TEST(Space, NamesTheConstraintThatEmptiedIt) {
  EXPECT_EQ(
      error_of(alike(2, "range(9)"), {"x0 > 5", "x1 < 3", "x0 < x1", "x0 > 99"}),
      "p.toml:13: error: the space is empty: constraint 'c3' (\"x0 < x1\") leaves no "
      "configuration\n  fix: loosen it or a constraint before it, or add values that pass them");
  EXPECT_THAT(error_of(alike(30, "range(100)"), {"x0 > 1", sum_of(30) + " < 2", "x1 > 1"}),
              HasSubstr("the space is empty: constraint 'c2'"));
}

TEST(Space, ExcusesAFaultOnlyWhereAnotherConstraintRulesThePointOut) {
  const Definitions values = {{"x", "0, 1, 5"}, {"y", "0, 1"}};
  for (const Space& space :
       {space_of(values, {"x > y", "6 % x == 0"}), space_of(values, {"6 % x == 0", "x > y"})}) {
    EXPECT_THAT(listed(space), ElementsAre("x=1 y=0"));
    EXPECT_EQ(space.broken_by({0, 0})->where.file, "p.toml");
  }
  EXPECT_THAT(
      error_of(values, {"x >= y", "6 % x == 0"}),
      HasSubstr("p.toml:12: error: constraint 'c2': division by zero, in \"6 % x == 0\" with x=0"));
}

TEST(Space, CallsACallbackOnlyWhereNoExpressionRulesThePointOut) {
  std::vector<Constraint> constraints = constraints_of({"x > 0"});
  const Predicate test = [](const NamedValues& values) {
    EXPECT_NE(values.at(0).value, Value(0));
    EXPECT_EQ(values.at(1), (NamedValue{"only", "one"}));
    return values[0].value != Value(2);
  };
  constraints.insert(constraints.begin(), {"callback", test});
  const Space space(parameters_of({{"x", "0, 1, 2"}, {"only", "'one'"}}), constraints, {});

  EXPECT_EQ(space.size(), 1U);
  EXPECT_EQ(space.broken_by({0, 0})->name, "c1");
  EXPECT_EQ(space.broken_by({2, 0})->name, "callback");
}

TEST(Space, DoesNotContainAPointOutsideTheProduct) {
  const Space space = space_of(alike(2, "1, 2"), {});
  EXPECT_FALSE(space.contains({0, 2}));
  EXPECT_FALSE(space.contains({0}));
}

TEST(Space, ShufflesUniformly) {
  const Space space = space_of(alike(2, "range(2)"), {"x0 <= x1"});
  std::map<std::vector<Point>, int> orders;
  for (std::uint64_t seed = 0; seed < 6000; ++seed) ++orders[take(space.shuffled(seed))];
  ASSERT_EQ(orders.size(), 6U);
  for (const auto& [order, times] : orders) EXPECT_NEAR(times, 1000, 120);  // four deviations
}

TEST(Space, GivesStreamsThatOutliveIt) {
  const PointStream ordered = space_of(alike(2, "range(4)"), {"x0 < x1"}).in_order();
  const PointStream shuffled = space_of(alike(2, "range(4)"), {"x0 < x1"}).shuffled(1);
  EXPECT_EQ(take(ordered).size(), 6U);
  EXPECT_EQ(take(shuffled).size(), 6U);
  EXPECT_FALSE(ordered() || shuffled());
}

TEST(LargeSpace, IsCountedWhenItsComponentsAreSmall) {
  std::vector<std::string> pairs;
  for (int i = 0; i < 20; i += 2) pairs.push_back(format("x{} + x{} == 9", i, i + 1));
  const Space space = space_of(alike(20, "range(100)"), pairs);

  EXPECT_EQ(space.cartesian(), "1" + std::string(40, '0'));
  EXPECT_EQ(space.size(), 10'000'000'000U);
  expect_new_valid_points(space, 20'000);
}

TEST(LargeSpace, IsCountedWhenItIsADivisibilityChain) {
  std::vector<std::string> texts = chain(10, "%", " == 0");
  texts.emplace_back("3600 % x0 == 0");
  const Space space = space_of(alike(10, "range(1, 4097)"), texts);

  // 3600 is 2^4 3^2 5^2, and each exponent falls along the chain: C(14, 4) C(12, 2)^2.
  EXPECT_EQ(space.size(), 1001U * 66 * 66);
  expect_new_valid_points(space, 1000);
}

TEST(LargeSpace, IsSampledUniformlyPastSixtyFourBits) {
  const Space space = space_of(alike(200, "range(3)"), chain(200, "+", " < 3"));
  const Space other = space_of(alike(1000, "range(3)"), chain(1000, "!="));
  EXPECT_EQ(space.size(), std::nullopt);
  EXPECT_NEAR(other.estimated_size() / std::ldexp(3, 999), 1, 1e-6);
  expect_new_valid_points(other, 100);

  // The first value's shares are the leading eigenvector of the chain's transfer matrix.
  const std::vector<Point> points = take(space.shuffled(1), 4000);
  const auto zeros = std::ranges::count(points, 0U, [](const Point& point) { return point[0]; });
  EXPECT_NEAR(static_cast<double>(zeros) / 4000, 0.445, 0.03);
}

TEST(LargeSpace, IsEstimatedWhenItCannotBeCounted) {
  const Space space = space_of(alike(15, "range(10)"), {"(" + sum_of(15) + ") % 5 == 1"});

  EXPECT_EQ(space.size(), std::nullopt);
  EXPECT_NEAR(space.estimated_size() / 2e14, 1, 0.02);
  Point first(15);
  first.back() = 1;
  EXPECT_EQ(space.first(), first);
  expect_new_valid_points(space, 2000);
}

TEST(LargeSpace, IsSampledUnderAConstraintThatRandomPointsNeverPass) {
  const Space space = space_of(alike(12, "range(101)"), {sum_of(12) + " == 60"});

  EXPECT_EQ(space.size(), std::nullopt);
  EXPECT_NEAR(std::log2(space.estimated_size() / 2.5605e12), 0, 1);  // C(71, 11)
  EXPECT_TRUE(space.contains(space.first()));
  expect_new_valid_points(space, 200);
}

}  // namespace
}  // namespace trimtab::core
