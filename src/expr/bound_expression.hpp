#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "expr/evaluator.hpp"
#include "expr/expression.hpp"

namespace trimtab::core {

// The names whose values change, and where each is among the arguments of an evaluation.
using ArgumentSlots = std::map<std::string, std::uint32_t, std::less<>>;

// An expression made ready for many evaluations: names are resolved, and whatever depends only on
// constants is computed. Evaluate `root()`, or a part of it, with an expr::Evaluator.
class BoundExpression {
 public:
  // An argument hides a constant of the same name. Throws for a name that is neither.
  BoundExpression(Expression expression, const Scope& constants, const ArgumentSlots& slots);

  [[nodiscard]] const expr::Node& root() const { return root_; }
  // The error that Expression::evaluate would have thrown.
  [[nodiscard]] InputError error(const expr::Fault& fault, expr::Arguments arguments) const;

 private:
  // Returns the outermost local that the node needs from outside itself, or one of two markers.
  std::int64_t bind(expr::Node& node, const std::vector<expr::Node>& meanings);

  Expression expression_;
  Scope constants_;         // those that it uses; constant nodes point into them
  ArgumentSlots slots_;     // those that it uses
  expr::Evaluator folder_;  // owns the lists and text that were computed ahead
  expr::Node root_;
};

}  // namespace trimtab::core
