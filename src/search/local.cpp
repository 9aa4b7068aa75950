#include <utility>

#include "search/classics.hpp"
#include "search/heuristic.hpp"

namespace trimtab::core {
namespace {

// Moves to the first better point that differs in one parameter. At a local minimum it starts
// again, from that point with a few parameters changed.
class Local final : public Heuristic {
 public:
  explicit Local(const StrategySetup& setup) : Heuristic(setup, 1) {}

 private:
  static constexpr int changes_in_a_kick = 3;

  std::optional<Point> suggest(std::size_t member) override {
    if (centre_ != members[member].point) {
      centre_ = members[member].point;
      untried_ = axes.neighbours(*centre_, random);
    }
    if (!untried_.empty()) {
      Point point = std::move(untried_.back());
      untried_.pop_back();
      return point;
    }
    Point point = *std::exchange(centre_, std::nullopt);
    for (int i = 0; i < changes_in_a_kick; ++i) axes.mutate(point, random);
    auto kicked = axes.repair(point, random);
    members[member] = {kicked, failed};
    return kicked;
  }

  void learn(std::size_t member, const Point& point, double cost) override {
    if (!members[member].point || cost < members[member].cost) members[member] = {point, cost};
  }

  std::optional<Point> centre_;
  std::vector<Point> untried_;
};

}  // namespace

std::unique_ptr<Strategy> make_local(const StrategySetup& setup) {
  return std::make_unique<Local>(setup);
}

}  // namespace trimtab::core
