#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "expr/tree.hpp"
#include "expr/workspace.hpp"

namespace trimtab::core::expr {

// Walks trees, throwing a Fault for a bad one. For one thread; reusing it saves allocations.
class Evaluator {
 public:
  // `arguments` are the values of the free names, by slot. The result lives until the next call.
  [[nodiscard]] Datum evaluate(const Node& node, Arguments arguments) {
    workspace_.reset();
    arguments_ = arguments.data();
    const Datum result = value_of(node);
    workspace_.spend(1);
    return result;
  }
  // For a node without free names. Earlier results stay alive, and their steps still count.
  [[nodiscard]] Datum evaluate_more(const Node& node) { return value_of(node); }

  // Since the last `evaluate` began.
  [[nodiscard]] std::uint64_t steps() const { return workspace_.steps(); }

 private:
  // Takes a comprehension's items, until it returns false.
  using Consumer = std::function<bool(Datum)>;

  [[gnu::always_inline]] Datum value_of(const Node& node) {
    if (node.kind == Kind::name) return arguments_[node.slot];
    if (node.kind == Kind::constant) return node.value;
    if (node.kind == Kind::arithmetic) return arithmetic(node);
    return node.kind == Kind::comparison ? comparison(node) : other(node);
  }
  Datum arithmetic(const Node& node);
  Datum comparison(const Node& node);
  Datum other(const Node& node);
  Datum logical(const Node& node);
  Datum collection(const Node& node);
  Datum subscripts(const Node& node);
  Datum call(const Node& node);
  Datum comprehension(const Node& node);
  // False if the consumer stopped it.
  bool run_loops(const Node& item, std::span<const Node> loops, const Consumer& consume);
  void assign(const Node& target, Datum value);

  Workspace workspace_;
  const Datum* arguments_ = nullptr;
  std::vector<Datum> locals_;
};

}  // namespace trimtab::core::expr
