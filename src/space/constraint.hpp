#pragma once

#include <functional>
#include <string>
#include <variant>

#include "expr/expression.hpp"

namespace trimtab::core {

// The caller's own test. It is given every parameter's value, and only at points that no expression
// and no earlier predicate rules out. What it throws passes through.
using Predicate = std::function<bool(const NamedValues& configuration)>;

struct Constraint {
  std::string name;
  std::variant<Expression, Predicate> test;
  Location where;
};

}  // namespace trimtab::core
