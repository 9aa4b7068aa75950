#include "search/search.hpp"

#include <utility>

namespace trimtab::core {

Search::Search(const Space& space, const SearchPlan& plan, std::uint64_t seed,
               std::optional<Point> first)
    : strategy_(plan.strategy->make(space, seed)), most_(plan.trials), first_(std::move(first)) {}

std::optional<Point> Search::propose() {
  if (most_ && taken_.size() >= *most_) return std::nullopt;
  for (;;) {
    auto point = first_ ? std::exchange(first_, std::nullopt) : strategy_->propose();
    if (!point || taken_.insert(*point).second) return point;
  }
}

void Search::observe(const Point& point, std::optional<double> cost) {
  taken_.insert(point);
  strategy_->observe(point, cost);
}

}  // namespace trimtab::core
