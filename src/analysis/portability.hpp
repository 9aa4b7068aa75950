#pragma once

#include <vector>

#include "analysis/finding.hpp"
#include "analysis/landscape.hpp"

namespace trimtab::core {

// How one landscape's best configuration does in another.
struct Portability {
  std::size_t source = 0;
  std::size_t target = 0;
  Finding<double> score;  // on the target
};

// Each ordered pair, by source. Parameters are matched by name, and one that only one side has is
// ignored if it never varies there.
[[nodiscard]] std::vector<Portability> find_portability(
    const std::vector<const Landscape*>& landscapes);

}  // namespace trimtab::core
