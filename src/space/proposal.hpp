#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/random.hpp"

namespace trimtab::core::space {

// How likely each of a parameter's values is to be tried. Values share bins, which are narrow at
// both ends of the list, because that is where a tight bound pushes them.
class Proposal {
 public:
  struct Vote {
    std::size_t index;
    double weight;
  };

  // Uniform over [0, size).
  explicit Proposal(std::size_t size);

  [[nodiscard]] std::size_t draw(Random& random) const;
  // Never zero.
  [[nodiscard]] double chance(std::size_t index) const;
  // Moves half way towards the votes, whose weights add up to 1.
  void learn(std::span<const Vote> votes);

 private:
  struct Bin {
    std::size_t first;
    std::size_t size;
    double share;
  };
  [[nodiscard]] std::size_t bin_of(std::size_t index) const;

  std::vector<Bin> bins_;
};

}  // namespace trimtab::core::space
