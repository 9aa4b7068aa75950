#pragma once

#include <cstdint>
#include <vector>

#include "analysis/finding.hpp"
#include "analysis/landscape.hpp"

namespace trimtab::core {

enum class PageRankStop : std::uint8_t {
  converged,
  published,  // once the summed change is under nodes x 1e-6, which is after a few iterations
};

// How likely a local search is to end near the best.
struct Centrality {
  struct Proportion {
    double within = 0;      // 0.05 for the local minima at most 1.05 times worse than the best
    double proportion = 0;  // their share of the PageRank of all local minima
  };

  std::size_t nodes = 0;
  std::size_t local_minima = 0;
  std::vector<Proportion> proportions;  // within 0, 0.01, ..., 0.15
};

inline constexpr std::size_t most_centrality_nodes = 2'000'000;

// The nodes are the whole product, in which whatever has no value is equally bad. An edge leads to
// each neighbour that is no worse. The landscape must have a best. A gap would make false minima,
// so nothing is found if `why_partial` (coverage.hpp) is given.
[[nodiscard]] Finding<Centrality> find_centrality(const Landscape& landscape, PageRankStop stop,
                                                  const std::optional<std::string>& why_partial);

}  // namespace trimtab::core
