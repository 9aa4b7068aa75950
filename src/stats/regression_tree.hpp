#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/random.hpp"

namespace trimtab::core {

// Observations whose features are ordered levels, counted from 0.
struct LevelTable {
  std::size_t features = 0;
  std::vector<std::uint32_t> levels;  // row after row
  std::vector<double> responses;      // by row

  [[nodiscard]] std::size_t rows() const { return responses.size(); }
  [[nodiscard]] std::span<const std::uint32_t> row(std::size_t i) const {
    return std::span(levels).subspan(i * features, features);
  }
};

// Splits by least squares over all features, until a leaf's rows cannot be told apart.
class RegressionTree {
 public:
  // `weights` says how often each row counts, and some must. `random` breaks ties.
  RegressionTree(const LevelTable& table, std::span<const std::uint32_t> weights, Random& random);

  [[nodiscard]] double predict(std::span<const std::uint32_t> row) const;

 private:
  class Grower;
  // A split's low child follows it.
  struct Node {
    std::uint32_t feature = 0;
    std::uint32_t last_low_level = 0;
    std::uint32_t high_child = 0;  // 0 in a leaf
    float mean = 0;
  };

  std::vector<Node> nodes_;
};

}  // namespace trimtab::core
