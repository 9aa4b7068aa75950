#include "search/strategy.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace trimtab::core {
namespace {

// A strategy whose order is fixed in advance.
class Listed final : public Strategy {
 public:
  explicit Listed(PointStream points) : points_(std::move(points)) {}
  std::optional<Point> propose() override { return points_(); }
  void observe(const Point& /*point*/, std::optional<double> /*cost*/) override {}

 private:
  PointStream points_;
};

std::unique_ptr<Strategy> make_exhaustive(const Space& space, std::uint64_t /*seed*/) {
  return std::make_unique<Listed>(space.in_order());
}

std::unique_ptr<Strategy> make_random(const Space& space, std::uint64_t seed) {
  return std::make_unique<Listed>(space.shuffled(seed));
}

}  // namespace

const std::vector<StrategyKind>& strategy_kinds() {
  static const std::vector<StrategyKind> kinds = {
      {"exhaustive", "every configuration, in order", make_exhaustive},
      {"random", "uniformly, without repeats", make_random}};
  return kinds;
}

const StrategyKind& strategy_named(const std::string& name) {
  const auto found = std::ranges::find(strategy_kinds(), lower_case(name), &StrategyKind::name);
  if (found != strategy_kinds().end()) return *found;
  std::vector<std::string> names;
  for (const StrategyKind& kind : strategy_kinds()) names.push_back(kind.name);
  throw InputError({"--strategy"}, format("unknown strategy '{}'", name), suggest(name, names));
}

}  // namespace trimtab::core
