#pragma once

#include <vector>

#include "base/random.hpp"
#include "space/space.hpp"

namespace trimtab::core {

// A parameter that has several values, as strategies see it. Nothing here depends on its name.
struct Axis {
  std::size_t parameter = 0;
  bool is_numeric = false;
  // The positions of its values, in rising order if they are numbers; and the inverse of that.
  std::vector<std::uint32_t> by_rank;
  std::vector<std::uint32_t> rank_of;
  // By position: false for a size that is not a power of two. All else counts as round.
  std::vector<bool> is_round;
  std::vector<std::uint32_t> round_positions;

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(by_rank.size()); }
};

// The axes of a space, and the moves along them that strategies share.
class Axes {
 public:
  explicit Axes(Space space);

  [[nodiscard]] const Space& space() const { return space_; }
  [[nodiscard]] const std::vector<Axis>& all() const { return axes_; }

  // Gives one parameter another value: a near one, a round one or any. The point may be invalid.
  void mutate(Point& point, Random& random) const;
  // The point if it is valid, and otherwise a valid one close to it, if one is soon found.
  [[nodiscard]] std::optional<Point> repair(const Point& point, Random& random) const;
  // The valid points that differ in one parameter. Of a long list of values, a sample is taken.
  [[nodiscard]] std::vector<Point> neighbours(const Point& point, Random& random) const;

  // A point as ranks from 0 to 1, for strategies that think in vectors; and back to the nearest.
  [[nodiscard]] std::vector<double> coordinates(const Point& point) const;
  [[nodiscard]] Point point_at(const std::vector<double>& coordinates) const;

 private:
  Space space_;
  std::vector<Axis> axes_;
};

}  // namespace trimtab::core
