#include "space/space.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "space/ordered_points.hpp"
#include "space/random_points.hpp"
#include "space/survey.hpp"

namespace trimtab::core {
namespace {

constexpr space::Work most_work_for_first = 100'000'000;

bool is_in_product(const std::vector<Parameter>& parameters, const Point& point) {
  return std::ranges::equal(point, parameters, [](std::uint32_t position, const Parameter& of) {
    return position < of.values.size();
  });
}

void require_in_product(const std::vector<Parameter>& parameters, const Point& point) {
  if (!is_in_product(parameters, point)) {
    throw std::out_of_range("the point does not fit the space's parameters");
  }
}

}  // namespace

struct Space::State {
  State(std::vector<Parameter> parameters, std::vector<Constraint> constraints,
        const Scope& constants)
      : rules(std::move(parameters), std::move(constraints), constants),
        survey(space::survey(rules)) {}

  space::Rules rules;
  space::Survey survey;
};

Space::Space(std::vector<Parameter> parameters, std::vector<Constraint> constraints,
             const Scope& constants)
    : state_(std::make_shared<State>(std::move(parameters), std::move(constraints), constants)) {}

const std::vector<Parameter>& Space::parameters() const { return state_->rules.parameters(); }

std::string Space::cartesian() const {
  std::string digits = "1";  // the least significant first
  for (const Parameter& parameter : parameters()) {
    std::size_t carry = 0;
    for (char& digit : digits) {
      carry += (digit - '0') * parameter.values.size();
      digit = static_cast<char>('0' + carry % 10);
      carry /= 10;
    }
    for (; carry > 0; carry /= 10) digits += static_cast<char>('0' + carry % 10);
  }
  return {digits.rbegin(), digits.rend()};
}

std::optional<std::uint64_t> Space::size() const {
  const space::Count count = state_->survey.count;
  return count.is_exact() ? std::optional(count.exact()) : std::nullopt;
}

double Space::estimated_size() const { return state_->survey.count.approximate(); }

bool Space::contains(const Point& point) const {
  return is_in_product(parameters(), point) && broken_by(point) == nullptr;
}

const Constraint* Space::broken_by(const Point& point) const {
  require_in_product(parameters(), point);
  space::Checker checker(state_->rules);
  checker.set(point);
  return checker.first_broken();
}

// Each stream holds `state_`, which its points refer to.
PointStream Space::in_order() const {
  const auto points = std::make_shared<space::OrderedPoints>(state_->rules, state_->survey);
  return [state = state_, points] { return points->next(); };
}

PointStream Space::shuffled(std::uint64_t seed) const {
  const space::Survey& survey = state_->survey;
  const auto has_diagram = [](const space::Part& part) { return part.diagram.has_value(); };
  if (survey.count.is_exact() && std::ranges::all_of(survey.parts, has_diagram)) {
    const auto points = std::make_shared<space::ShuffledPoints>(survey, seed);
    return [state = state_, points] { return points->next(); };
  }
  const auto points = std::make_shared<space::SampledPoints>(state_->rules, survey, seed);
  return [state = state_, points] { return points->next(); };
}

Point Space::first() const {
  space::OrderedPoints points(state_->rules, state_->survey);
  return points.next(most_work_for_first).value_or(state_->survey.example);
}

std::vector<Point> Space::neighbours(const Point& point) const {
  require_in_product(parameters(), point);
  space::Checker checker(state_->rules);
  checker.set(point);
  std::vector<Point> neighbours;
  for (std::uint32_t i = 0; i < point.size(); ++i) {
    for (const std::uint32_t position : {point[i] - 1, point[i] + 1}) {
      if (position >= parameters()[i].values.size()) continue;  // 0 - 1 wraps, and is too large
      checker.set(i, position);
      if (checker.first_broken() == nullptr) neighbours.push_back(checker.point());
    }
    checker.set(i, point[i]);
  }
  return neighbours;
}

}  // namespace trimtab::core
