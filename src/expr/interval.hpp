#pragma once

#include <optional>
#include <span>

#include "expr/tree.hpp"

namespace trimtab::core::expr {

// Every value that something may take, ends included.
struct Interval {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool is_always_false() const { return low == 0 && high == 0; }
  [[nodiscard]] bool is_always_true() const { return low > 0 || high < 0; }
};

// Empty where nothing is known: the value may be no number, or evaluating it may fail.
using Bounds = std::optional<Interval>;

[[nodiscard]] Bounds bounds_of(Datum datum);
[[nodiscard]] Bounds hull(const Bounds& a, const Bounds& b);
// Interval arithmetic: bounds on the node's value, given bounds on its arguments. They may be
// wider than the truth, and are never narrower.
[[nodiscard]] Bounds bounds_of(const Node& node, std::span<const Bounds> arguments);

}  // namespace trimtab::core::expr
