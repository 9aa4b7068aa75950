#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "space/ordered_points.hpp"
#include "space/random_points.hpp"
#include "space/spaces.hpp"

namespace trimtab::core {
namespace {

struct Case {
  Definitions definitions;
  std::vector<std::string> texts;
};

// Some lists are long, since shortcuts apply only to those.
Case generated(Random& random) {
  const std::vector<std::string> short_lists = {"[4]",         "0, 1",       "range(4)",
                                                "range(1, 6)", "8, 4, 2, 1", "3, -1, 0, 12",
                                                "0.5, 2.0, 3", "True, 2"};
  const std::vector<std::string> long_lists = {
      "range(1, 41)", "range(35, -3, -1)", "range(2, 70, 2)", "[i * 7 % 37 for i in range(37)]"};
  const std::vector<std::string> forms = {
      "A <= B",          "A % B == 0",        "(A * 6) % B == 0", "(24 / A) % B == 0",
      "A * B * C <= 40", "A + B + C == 12",   "A != B",           "A > 0",
      "A > 1 or B == C", "2 < A * B < 30",    "12 // A >= B",     "A in (1, 2, 4, 30)",
      "n > 2",           "A - B < min(C, n)", "not A * A < B"};
  Case made;
  std::size_t product = 1;
  for (std::size_t count = 1 + random.below(6); count > 0 && product < 400; --count) {
    const auto& lists = product < 50 && random.below(3) == 0 ? long_lists : short_lists;
    made.definitions.emplace_back(format("x{}", made.definitions.size()),
                                  lists[random.below(lists.size())]);
    product *= parameters_of({made.definitions.back()})[0].values.size();
  }
  for (std::size_t count = random.below(5); count > 0; --count) {
    std::string& text = made.texts.emplace_back();
    for (const char c : forms[random.below(forms.size())]) {
      text += c >= 'A' && c <= 'C' ? format("x{}", random.below(made.definitions.size()))
                                   : std::string{c};
    }
  }
  return made;
}

NamedValues constants() { return {{"n", 3}}; }

// What trying every point in turn gives.
struct Truth {
  std::vector<Point> product;
  std::vector<std::size_t> first_broken;  // by point; the number of constraints if none is
  std::vector<Point> valid;
  bool has_fault = false;  // at a point that no constraint rules out
};

Truth brute_force(const Case& made) {
  const std::vector<Parameter> parameters = parameters_of(made.definitions);
  const std::vector<Constraint> constraints = constraints_of(made.texts);
  Truth truth;
  Scope scope(constants());
  for (Point point(parameters.size()); point[0] < parameters[0].values.size();) {
    scope.set(configuration_at(parameters, point));
    std::size_t passed = 0;
    bool has_fault = false;
    for (; passed < constraints.size(); ++passed) {
      try {
        if (std::get<Expression>(constraints[passed].test).evaluate_number(scope) == 0) break;
      } catch (const InputError&) {
        has_fault = true;
      }
    }
    truth.product.push_back(point);
    truth.first_broken.push_back(passed);
    if (passed == constraints.size()) {
      truth.valid.push_back(point);
      truth.has_fault = truth.has_fault || has_fault;
    }
    std::size_t i = point.size() - 1;
    for (; ++point[i] == parameters[i].values.size() && i > 0; --i) point[i] = 0;
  }
  return truth;
}

std::vector<Point> sorted(std::vector<Point> points) {
  std::sort(points.begin(), points.end());
  return points;
}

std::vector<Point> neighbours_of(const Point& point, const std::vector<Point>& valid) {
  std::vector<Point> neighbours;
  for (const Point& other : valid) {
    std::uint32_t steps = 0;
    for (std::size_t i = 0; i < point.size(); ++i) {
      steps += std::max(point[i], other[i]) - std::min(point[i], other[i]);
    }
    if (steps == 1) neighbours.push_back(other);
  }
  return neighbours;
}

void expect_agreement(const Space& space, const Case& made, const Truth& truth, Random& random) {
  EXPECT_EQ(space.cartesian(), std::to_string(truth.product.size()));
  EXPECT_EQ(space.size(), truth.valid.size());
  EXPECT_EQ(space.first(), truth.valid[0]);
  EXPECT_EQ(take(space.in_order()), truth.valid);
  EXPECT_EQ(sorted(take(space.shuffled(random.next()))), truth.valid);
  for (std::size_t i = 0; i < truth.product.size(); ++i) {
    const Constraint* broken = space.broken_by(truth.product[i]);
    ASSERT_EQ(broken != nullptr ? broken->where.line - 11 : made.texts.size(),
              truth.first_broken[i]);
    ASSERT_EQ(space.contains(truth.product[i]), broken == nullptr);
  }
  for (int i = 0; i < 4; ++i) {
    const Point& point = truth.product[random.below(truth.product.size())];
    EXPECT_EQ(sorted(space.neighbours(point)), neighbours_of(point, truth.valid));
  }
}

std::string described(const Case& made) {
  std::string text;
  for (const auto& [name, values] : made.definitions) text += format("{} = {}; ", name, values);
  return text + join(made.texts, "; ");
}

TEST(SpaceProperty, AgreesWithBruteForce) {
  Random random(1);
  int empty = 0;
  int faulty = 0;
  for (int i = 0; i < 800 && !HasFailure(); ++i) {
    const Case made = generated(random);
    SCOPED_TRACE(described(made));
    const Truth truth = brute_force(made);
    const auto build = [&] { return space_of(made.definitions, made.texts, constants()); };
    if (truth.valid.empty()) {
      const std::string name =
          format("empty: constraint 'c{}'", std::ranges::max(truth.first_broken) + 1);
      EXPECT_NE(error_from(build).find(name), std::string::npos) << error_from(build);
      ++empty;
    } else if (truth.has_fault) {
      EXPECT_NE(error_from(build).find("division by zero"), std::string::npos);
      ++faulty;
    } else {
      expect_agreement(build(), made, truth, random);
    }
  }
  EXPECT_TRUE(empty > 20 && faulty > 20 && empty + faulty < 400) << empty << " " << faulty;
}

// Small budgets send small spaces down the paths that only huge ones take otherwise.
void expect_agreement_within(const space::Budget& budget, bool must_count) {
  Random random(2);
  int sampled = 0;
  for (int i = 0; i < 300 && !testing::Test::HasFailure(); ++i) {
    const Case made = generated(random);
    SCOPED_TRACE(described(made));
    const Truth truth = brute_force(made);
    if (truth.valid.empty() || truth.has_fault) continue;
    const space::Rules rules(parameters_of(made.definitions), constraints_of(made.texts),
                             Scope(constants()));
    const space::Survey survey = space::survey(rules, budget);
    if (std::ranges::any_of(survey.parts, [](const space::Part& part) { return !part.diagram; }))
      ++sampled;

    const auto count = static_cast<double>(truth.valid.size());
    EXPECT_NEAR(survey.count.approximate() / count, 1, must_count ? 0 : 0.15);
    space::OrderedPoints ordered(rules, survey);
    EXPECT_EQ(take([&] { return ordered.next(); }), truth.valid);
    space::SampledPoints drawn(rules, survey, 1);
    EXPECT_EQ(sorted(take([&] { return drawn.next(); }, truth.valid.size())), truth.valid);
  }
  EXPECT_GT(sampled, 20);
}

TEST(SpaceProperty, AgreesWithBruteForceWhenItGivesUpCounting) {
  expect_agreement_within({.counting = 0, .sampling = 1'000'000}, false);
}

TEST(SpaceProperty, AgreesWithBruteForceWhenItHasNoRoomForDiagrams) {
  expect_agreement_within({.sampling = 1'000'000, .diagram_bytes = 0}, true);
}

space::Survey hasty_survey(const space::Rules& rules) {
  return space::survey(rules, {.counting = 100'000, .sampling = 2'000'000});
}

TEST(UncountedSpace, NamesTheConstraintThatNoPointWasFoundToPass) {
  const space::Rules rules(
      parameters_of(alike(4, "range(100)")),
      constraints_of({"x0 < x1", "2 * (x0 + x1 + x2 + x3) % 2 == 1", "x2 < x3"}), {});
  EXPECT_EQ(
      error_from([&] { return hasty_survey(rules); }),
      "p.toml:12: error: the space is too large to search in full, and no configuration was "
      "found that passes constraint 'c2' (\"2 * (x0 + x1 + x2 + x3) % 2 == 1\")\n"
      "  fix: loosen it, list fewer values, or compute one of its parameters from the others");
}

TEST(UncountedSpace, ReportsAFaultThatSamplingMeets) {
  const space::Rules rules(parameters_of(alike(4, "range(100)")),
                           constraints_of({"(x0 + x1 + x2 + x3) % (99 - x0) != 1"}), {});
  EXPECT_NE(error_from([&] { return hasty_survey(rules); }).find("with x0=99"), std::string::npos);
}

TEST(UncountedSpace, WalksFromAKnownPointWhenNoDrawFindsOne) {
  const space::Rules rules(parameters_of(alike(8, "range(1000)")),
                           constraints_of({"(x0 | x1 | x2 | x3 | x4 | x5 | x6 | x7) < 4"}), {});
  const space::Survey survey = hasty_survey(rules);
  space::SampledPoints drawn(rules, survey, 1);
  const std::vector<Point> points = take([&] { return drawn.next(); }, 500);

  EXPECT_EQ(std::set(points.begin(), points.end()).size(), 500U);
  for (const Point& point : points) EXPECT_LT(std::ranges::max(point), 4U);
}

}  // namespace
}  // namespace trimtab::core
