#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "space/count.hpp"
#include "space/diagram.hpp"
#include "space/route.hpp"

namespace trimtab::core::space {

enum class Goal : std::uint8_t {
  all_points,  // a test that faults at a point that no other test fails is an InputError
  any_point,   // it is not, and the count says only whether there is one
};

struct Allowance {
  Work work = 0;
  std::size_t bytes = 0;  // for the diagram
};

struct Findings {
  std::optional<Count> count;      // empty if the work ran out
  std::optional<Diagram> diagram;  // empty also if the memory ran out, or there is no point
  std::optional<Point> example;    // only the component's parameters mean anything
};

// Backtracks through the route. What lies below a level depends only on the parameters that later
// tests read, so it is searched once for each combination of those.
[[nodiscard]] Findings search(const Route& route, Goal goal, Allowance allowance, Checker& checker);

}  // namespace trimtab::core::space
