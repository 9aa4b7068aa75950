#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "space/space.hpp"

namespace trimtab::core {

// A way of choosing configurations. It is asked for many before it hears about any, because all
// cores compile at once, and results come back in any order.
class Strategy {
 public:
  virtual ~Strategy() = default;

  // A valid point, perhaps one that was proposed or observed before. Empty when there is none until
  // more results are in, or none at all.
  [[nodiscard]] virtual std::optional<Point> propose() = 0;
  // Told of a point that is being tried, though it did not propose it.
  virtual void expect(const Point& /*point*/) {}
  // Less is better, and no cost means a failure. It also hears of points that it did not propose,
  // such as the default and those in the store.
  virtual void observe(const Point& point, std::optional<double> cost) = 0;
  // With several objectives. A strategy that cannot seek a front follows the first.
  virtual void observe_all(const Point& point, const std::vector<double>& costs) {
    observe(point, costs.front());
  }
};

class Prior;

// Both must outlive the strategy.
struct StrategySetup {
  const Space& space;
  std::uint64_t seed = 0;
  const Prior* prior = nullptr;
};

struct StrategyKind {
  std::string name;
  std::unique_ptr<Strategy> (*make)(const StrategySetup& setup);
  // It chooses by the results, so it is asked only as compilers come free.
  bool learns = true;
  std::size_t openers_from_a_prior = 4;
  // Of a designed experiment: its points, which are all that it proposes.
  std::vector<Point> (*design)(const Space& space) = nullptr;
};

// Wherever the budget is smaller than the space.
inline constexpr std::string_view default_strategy = "bayesian";

[[nodiscard]] const std::vector<StrategyKind>& strategy_kinds();
// Throws for an unknown name.
[[nodiscard]] const StrategyKind& strategy_named(std::string_view name);

}  // namespace trimtab::core
