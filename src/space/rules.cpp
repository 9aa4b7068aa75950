#include "space/rules.hpp"

#include <algorithm>
#include <utility>

namespace trimtab::core::space {
namespace {

void describe(const expr::Node& node, Test& test) {
  ++test.node_count;
  if (node.kind == expr::Kind::name) test.parameters.push_back(node.slot);
  for (const expr::Node& child : node.children) describe(child, test);
}

}  // namespace

Rules::Rules(std::vector<Parameter> parameters, std::vector<Constraint> constraints,
             Scope constants)
    : parameters_(checked_parameters(std::move(parameters))), constraints_(std::move(constraints)) {
  // A parameter with one value is a constant, so that it ties no others together.
  ArgumentSlots slots;
  std::vector<std::uint32_t> varying;
  for (std::uint32_t i = 0; i < parameters_.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    if (parameter.values.size() == 1) {
      constants.set(parameter.name, parameter.values[0]);
    } else {
      slots.emplace(parameter.name, i);
      varying.push_back(i);
    }
  }
  for (std::size_t i = 0; i < constraints_.size(); ++i) {
    if (const auto* expression = std::get_if<Expression>(&constraints_[i].test)) {
      add_tests(i, expressions_.emplace_back(*expression, constants, slots).root());
    }
  }
  for (std::size_t i = 0; i < constraints_.size(); ++i) {
    if (std::holds_alternative<Predicate>(constraints_[i].test)) {
      tests_.push_back({.constraint = i, .parameters = varying});
    }
  }
}

void Rules::add_tests(std::size_t constraint, const expr::Node& node) {
  if (node.kind == expr::Kind::conjunction) {
    for (const expr::Node& operand : node.children) add_tests(constraint, operand);
    return;
  }
  Test test{.constraint = constraint, .expression = &expressions_.back(), .node = &node};
  describe(node, test);
  std::sort(test.parameters.begin(), test.parameters.end());
  test.parameters.erase(std::unique(test.parameters.begin(), test.parameters.end()),
                        test.parameters.end());
  tests_.push_back(std::move(test));
}

}  // namespace trimtab::core::space
