#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "base/random.hpp"
#include "space/ordered_points.hpp"
#include "space/survey.hpp"

namespace trimtab::core::space {

// A Fisher-Yates shuffle of the points' ranks, which stores only the ranks that it has moved.
// Every part must have a diagram, and the count must be exact.
class ShuffledPoints {
 public:
  ShuffledPoints(const Survey& survey, std::uint64_t seed) : survey_(survey), random_(seed) {}

  [[nodiscard]] std::optional<Point> next();

 private:
  const Survey& survey_;
  Random random_;
  std::uint64_t given_ = 0;
  std::unordered_map<std::uint64_t, std::uint64_t> moved_;  // the rank that is now at a place
};

// Independent draws, less those already given.
class SampledPoints {
 public:
  SampledPoints(const Rules& rules, const Survey& survey, std::uint64_t seed);

  [[nodiscard]] std::optional<Point> next();

 private:
  // Empty if it takes too long.
  [[nodiscard]] std::optional<Point> draw_new();

  const Rules& rules_;
  const Survey& survey_;
  Random random_;
  Checker checker_;
  std::unordered_set<Point, PointHash> given_;
  bool has_run_dry_ = false;
  std::optional<OrderedPoints> rest_;  // of a space whose count is known, once draws run dry
};

}  // namespace trimtab::core::space
