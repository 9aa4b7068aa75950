#pragma once

#include <vector>

#include "base/random.hpp"

namespace trimtab::core {

// Makes one cost of several, with weights that differ each time, so that a search for the least
// visits the whole front (Knowles's ParEGO). Chebyshev's form reaches its hollows too.
class TradeOff {
 public:
  // `all` are the costs so far, of which there is at least one.
  TradeOff(const std::vector<const std::vector<double>*>& all, Random& random);

  [[nodiscard]] double operator()(const std::vector<double>& costs) const;

 private:
  std::vector<double> least_;
  std::vector<double> scales_;
};

}  // namespace trimtab::core
