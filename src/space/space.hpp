#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "space/constraint.hpp"
#include "space/parameter.hpp"

namespace trimtab::core {

// Gives points one at a time, then nothing.
using PointStream = std::function<std::optional<Point>()>;

// The configurations that pass every constraint. Immutable, cheap to copy, and safe to share
// between threads.
//
// A constraint that cannot be evaluated at a point, such as a division by zero, is an InputError
// only if no other constraint rules that point out. Counting meets every such point; in an
// uncounted space, the stream or query that meets one throws.
class Space {
 public:
  // Drops repeated values, and counts the space if that can be done within a few seconds. Throws
  // an InputError for an unknown name, a passed limit, or an empty space, naming the constraint
  // that emptied it. A parameter hides a constant of the same name.
  Space(std::vector<Parameter> parameters, std::vector<Constraint> constraints,
        const Scope& constants);

  // Just these points, as a recording has them: at least one, and no two the same.
  [[nodiscard]] static Space of_points(std::vector<Parameter> parameters,
                                       std::vector<Point> points);

  [[nodiscard]] const std::vector<Parameter>& parameters() const;
  // The size of the product, in decimal digits: it may pass 64 bits.
  [[nodiscard]] std::string cartesian() const;
  // Empty when the space was too large to count, or its size passes 64 bits.
  [[nodiscard]] std::optional<std::uint64_t> size() const;
  // The size where it is known, and otherwise an estimate from sampling.
  [[nodiscard]] double estimated_size() const;

  [[nodiscard]] bool contains(const Point& point) const;
  // The first constraint that the point breaks, or null. Expressions come before predicates.
  [[nodiscard]] const Constraint* broken_by(const Point& point) const;

  // Every point once, as nested loops would give them with the first parameter outermost.
  [[nodiscard]] PointStream in_order() const;
  // Every point once, in uniformly random order, using memory only for those given so far. An
  // uncounted space is sampled, and its stream ends when no new point can be found.
  [[nodiscard]] PointStream shuffled(std::uint64_t seed) const;
  // The first of `in_order`. For an uncounted space where that cannot be found in good time, it
  // is some other point, the same on every run.
  [[nodiscard]] Point first() const;

  // The valid points that differ in one parameter, by one step along its list.
  [[nodiscard]] std::vector<Point> neighbours(const Point& point) const;

 private:
  struct State;
  struct Listing;
  std::shared_ptr<const State> state_;
  std::shared_ptr<const Listing> listing_;  // null but for `of_points`
};

}  // namespace trimtab::core
