#include "expr/evaluator.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "expr/sequences.hpp"

namespace trimtab::core::expr {
namespace {

std::span<const Node> after_first(const Node& node) { return std::span(node.children).subspan(1); }

}  // namespace

Datum Evaluator::arithmetic(const Node& node) {
  Datum result = value_of(node.children.front());
  for (const Node& operand : after_first(node)) {
    workspace_.tick();
    result = apply(operand.op, result, value_of(operand), workspace_);
  }
  return result;
}

Datum Evaluator::comparison(const Node& node) {
  Datum left = value_of(node.children.front());
  for (const Node& operand : after_first(node)) {
    workspace_.tick();
    const Datum right = value_of(operand);
    if (!compare(operand.op, left, right, workspace_)) return make_boolean(false);
    left = right;
  }
  return make_boolean(true);
}

Datum Evaluator::other(const Node& node) {
  if (node.kind == Kind::local) return locals_[node.slot];
  workspace_.tick();
  switch (node.kind) {
    case Kind::unary:
      return apply_unary(node.children[0].op, value_of(node.children[0]));
    case Kind::conjunction:
    case Kind::disjunction:
      return logical(node);
    case Kind::conditional:
      return value_of(node.children[is_true(value_of(node.children[1])) ? 0 : 2]);
    case Kind::collection:
      return collection(node);
    case Kind::subscripts:
      return subscripts(node);
    case Kind::call:
      return call(node);
    default:
      return comprehension(node);
  }
}

Datum Evaluator::logical(const Node& node) {
  const bool decisive = node.kind == Kind::disjunction;
  Datum result = value_of(node.children.front());
  for (const Node& operand : after_first(node)) {
    if (is_true(result) == decisive) break;
    workspace_.tick();
    result = value_of(operand);
  }
  return result;
}

Datum Evaluator::collection(const Node& node) {
  const std::span<Datum> items = workspace_.new_items(node.children.size());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = value_of(node.children[i]);
  const Datum result = view_items(node.value.type, items);
  return result.type == Type::set ? set_of(result, workspace_) : result;
}

Datum Evaluator::subscripts(const Node& node) {
  const auto part = [&](const Node& end) -> std::optional<std::int64_t> {
    if (end.kind == Kind::omitted) return std::nullopt;
    return integer_of(value_of(end));
  };
  Datum result = value_of(node.children.front());
  for (const Node& subscript : after_first(node)) {
    workspace_.tick();
    if (subscript.kind == Kind::slice) {
      const std::vector<Node>& parts = subscript.children;
      result = sliced(result, {part(parts[0]), part(parts[1]), part(parts[2])}, workspace_);
    } else {
      result = item_at(result, value_of(subscript), workspace_);
    }
  }
  return result;
}

Datum Evaluator::call(const Node& node) {
  const Function& function = *node.function;
  const std::size_t count = node.children.size();
  if (count == 1 && node.children[0].kind == Kind::generator &&
      (function.name == "any" || function.name == "all")) {
    const Node& generator = node.children[0];
    const bool decisive = function.name == "any";
    const bool ran_out = run_loops(generator.children[0], after_first(generator),
                                   [&](Datum item) { return is_true(item) != decisive; });
    return make_boolean(ran_out != decisive);
  }
  std::array<Datum, 4> few;
  const std::span<Datum> arguments =
      count <= few.size() ? std::span(few).first(count) : workspace_.new_items(count);
  for (std::size_t i = 0; i < count; ++i) arguments[i] = value_of(node.children[i]);
  return function.call(arguments, workspace_);
}

Datum Evaluator::comprehension(const Node& node) {
  std::vector<Datum> items;
  run_loops(node.children[0], after_first(node), [&](Datum item) {
    workspace_.spend(1);
    items.push_back(item);
    return true;
  });
  if (node.value.type == Type::set) return set_of(view_items(Type::list, items), workspace_);
  return workspace_.adopt_list(std::move(items));
}

bool Evaluator::run_loops(const Node& item, std::span<const Node> loops, const Consumer& consume) {
  if (loops.empty()) return consume(value_of(item));
  const std::span<const Node> parts = loops.front().children;
  const Items items(value_of(parts[1]), workspace_);
  const auto holds = [&](const Node& condition) {
    workspace_.tick();
    return is_true(value_of(condition));
  };
  for (std::int64_t i = 0; i < items.size(); ++i) {
    workspace_.spend(1);
    assign(parts[0], items[i]);
    if (!std::ranges::all_of(parts.subspan(2), holds)) continue;
    if (!run_loops(item, loops.subspan(1), consume)) return false;
  }
  return true;
}

void Evaluator::assign(const Node& target, Datum value) {
  if (target.kind == Kind::local) {
    if (target.slot >= locals_.size()) locals_.resize(target.slot + std::size_t{1});
    locals_[target.slot] = value;
    return;
  }
  const Items items(value, workspace_);
  if (items.size() != std::ssize(target.children)) {
    fail(format("cannot unpack {} into {}", count_of(items.size(), "item"),
                count_of(target.children.size(), "name")),
         "give as many names as items");
  }
  workspace_.spend(items.size());
  for (std::int64_t i = 0; i < items.size(); ++i) assign(target.children[i], items[i]);
}

}  // namespace trimtab::core::expr
