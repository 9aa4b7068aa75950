#pragma once

#include <unordered_map>

#include "base/random.hpp"
#include "results/results.hpp"
#include "space/space.hpp"

namespace trimtab::core {

// What earlier runs, on other devices or at other sizes, say of a space's points. Only the order of
// their costs is used. Parameters are matched by name and values by what they are; a parameter
// that the runs did not have is left open, and has its first value in `known`.
class Prior {
 public:
  struct Scored {
    Point point;
    float score;  // a normal score, averaged over the runs: less is better
  };

  // A run is ranked by `objective` if it has that figure, and otherwise by its own.
  // Throws at `where` if the runs say nothing about the space.
  Prior(const Space& space, const std::vector<Tuning>& runs, const Objective& objective,
        const Location& where);

  // The best first.
  [[nodiscard]] const std::vector<Scored>& known() const { return known_; }
  [[nodiscard]] std::optional<float> find(const Point& point) const;
  // By parameter.
  [[nodiscard]] const std::vector<bool>& knows() const { return knows_; }

  // Up to `count` valid points, the best first.
  [[nodiscard]] std::vector<Point> best_valid(const Space& space, std::size_t count) const;

 private:
  [[nodiscard]] std::optional<Point> completed(const Space& space, Point point,
                                               Random& random) const;

  std::vector<bool> knows_;
  std::vector<std::size_t> open_;  // the parameters that are tuned, and that it does not know
  std::vector<Scored> known_;
  std::unordered_map<Point, float, PointHash> scores_;
};

}  // namespace trimtab::core
