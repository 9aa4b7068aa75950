#pragma once

#include <functional>
#include <string>
#include <variant>

#include "expr/expression.hpp"

namespace trimtab::core {

// The caller's own test. It is given every parameter's value.
using Predicate = std::function<bool(const NamedValues& configuration)>;

struct Constraint {
  std::string name;
  std::variant<Expression, Predicate> test;
  Location where;
};

}  // namespace trimtab::core
