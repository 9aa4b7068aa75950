#pragma once

#include <memory>

#include "problem/device_limits.hpp"
#include "problem/problem.hpp"
#include "space/space.hpp"

namespace trimtab::core {

// Throws for every fault that needs no device and no values to find: a name that is unknown,
// reserved, used twice or not an identifier, and a missing file. `overrides` must name constants.
void check_problem(const Problem& problem, const Settings& overrides);

// Whether the space or the constants name one of the GPU's limits.
[[nodiscard]] bool space_needs_device(const Problem& problem);

// Each parameter's values, as listed. `scope` holds the limits and the constants.
[[nodiscard]] std::vector<Parameter> list_parameters(const Problem& problem, const Scope& scope);

// `point`, with the values that `settings` name. A setting matches a value of the same type, else
// one with the same text or number. Throws for an unknown name or value.
[[nodiscard]] Point with_settings(Point point, const Settings& settings,
                                  const std::vector<Parameter>& parameters);

// A problem on one device, with values for its constants.
class Instance {
 public:
  // Throws for whatever check_problem does, for an empty space, and for a default outside it.
  Instance(Problem problem, const DeviceLimits& limits, Settings overrides);

  [[nodiscard]] const Problem& problem() const { return *problem_; }
  [[nodiscard]] const Space& space() const { return space_; }
  [[nodiscard]] const DeviceLimits& limits() const { return limits_; }
  // The first valid point that agrees with [defaults].
  [[nodiscard]] const Point& default_point() const { return default_point_; }

  // The user's constants. `resized` replaces some, as an entry of check_sizes does, and those
  // that are computed from them follow.
  [[nodiscard]] NamedValues constants(const Settings& resized = {}) const;
  // The limits, the constants and the point's parameters.
  [[nodiscard]] Scope scope(const Point& point, const Settings& resized = {}) const;
  // The first constraint that the point breaks once the constants are resized, or null.
  [[nodiscard]] const Constraint* broken_at(const Point& point, const Settings& resized) const;

  // The point that `settings` name, the other parameters being as in the default. Throws as
  // with_settings does, and for a broken constraint.
  [[nodiscard]] Point point_for(const Settings& settings) const;

 private:
  std::shared_ptr<const Problem> problem_;
  DeviceLimits limits_;
  Settings overrides_;
  NamedValues constants_;
  Space space_;
  Point default_point_;
};

}  // namespace trimtab::core
