#include "expr/bound_expression.hpp"
#include "expr/expression.hpp"

namespace trimtab::core {

struct IndexFunction::Bound : BoundExpression {
  using BoundExpression::BoundExpression;

  template <class Number, class Convert>
  void evaluate(std::int64_t first, std::span<Number> results, Convert convert) const {
    expr::Evaluator evaluator;
    expr::Datum index = expr::make_integer(first);
    try {
      for (Number& result : results) {
        result = convert(evaluator.evaluate(root(), {&index, 1}));
        ++index.integer;
      }
    } catch (const expr::Fault& fault) {
      throw error(fault, {&index, 1});
    }
  }
};

IndexFunction::IndexFunction(const Expression& expression, const Scope& scope,
                             const std::string& index_name)
    : bound_(std::make_shared<Bound>(expression, scope, ArgumentSlots{{index_name, 0}})) {}

void IndexFunction::evaluate(std::int64_t first, std::span<double> results) const {
  bound_->evaluate(first, results, expr::number_of);
}

void IndexFunction::evaluate(std::int64_t first, std::span<std::int64_t> results) const {
  bound_->evaluate(first, results, expr::whole_number_of);
}

}  // namespace trimtab::core
