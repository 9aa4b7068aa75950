#pragma once

#include "search/axis.hpp"
#include "search/prior.hpp"

namespace trimtab::core {

// The points that a model chooses among: all of a space that is small enough, and otherwise a
// sample, with more near the best points so far.
class Candidates {
 public:
  // The axes must outlive it. `prior` may be null.
  Candidates(const Axes& axes, const Prior* prior, std::uint64_t seed);

  [[nodiscard]] bool are_whole() const { return are_whole_; }
  // How many a model should have room for: a pool, and what `around` adds to it later.
  [[nodiscard]] std::size_t most() const { return most_; }

  // In random order, so that a tie favours no part of the space. `leaders` come best first.
  [[nodiscard]] std::vector<Point> pool(const std::vector<Point>& leaders);
  [[nodiscard]] std::vector<Point> around(const Point& point);
  // A uniform draw, from outside the pool too. It gives every point in the end.
  [[nodiscard]] std::optional<Point> any_other() { return rest_(); }

 private:
  void add_varied(const std::vector<Point>& parents, std::size_t tries, std::vector<Point>& points);

  const Axes& axes_;
  Random random_;
  std::size_t most_;
  bool are_whole_;
  PointStream draws_;
  PointStream rest_;
  std::vector<Point> standing_;  // in every pool
};

}  // namespace trimtab::core
