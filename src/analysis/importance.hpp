#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/finding.hpp"
#include "analysis/landscape.hpp"

namespace trimtab::core {

// From a random forest of the score on the parameters, over the configurations that have a value.
struct Importance {
  struct OfParameter {
    std::string name;
    double importance = 0;  // how far R squared falls when its values are shuffled
  };

  double r_squared = 0;                 // on held-out configurations
  std::vector<OfParameter> parameters;  // those that vary, most important first
};

[[nodiscard]] Finding<Importance> find_importance(const Landscape& landscape, std::uint64_t seed);

}  // namespace trimtab::core
