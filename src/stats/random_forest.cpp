#include "stats/random_forest.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace trimtab::core {
namespace {

// Adds up the trees' predictions as they come, so that one tree is held at a time.
class Votes {
 public:
  Votes(const LevelTable& table, std::size_t shuffles, Random& random)
      : table_(table),
        counts_(table.rows()),
        sums_(1 + (table.features * shuffles), std::vector<double>(table.rows())) {
    for (std::size_t i = 0; i < table.features * shuffles; ++i) {
      std::vector<std::uint32_t>& column = shuffled_.emplace_back(table.rows());
      for (std::size_t row = 0; row < table.rows(); ++row)
        column[row] = table.row(row)[i % table.features];
      random.shuffle(column);
    }
  }

  void add(const RegressionTree& tree, std::size_t row) {
    levels_.assign(table_.row(row).begin(), table_.row(row).end());
    const double plain = tree.predict(levels_);
    ++counts_[row];
    sums_.back()[row] += plain;
    for (std::size_t i = 0; i < shuffled_.size(); ++i) {
      std::uint32_t& level = levels_[i % table_.features];
      const std::uint32_t own = std::exchange(level, shuffled_[i][row]);
      sums_[i][row] += level == own ? plain : tree.predict(levels_);
      level = own;
    }
  }

  [[nodiscard]] OutOfBagFit fit() const {
    const std::vector<double>& responses = table_.responses;
    const auto rows = static_cast<double>(responses.size());
    const double mean = std::accumulate(responses.begin(), responses.end(), 0.0) / rows;
    double variance = 0;
    for (const double response : responses) variance += std::pow(response - mean, 2) / rows;

    OutOfBagFit fit{1 - (mean_square_error(sums_.back()) / variance),
                    std::vector<double>(table_.features)};
    const double shuffles =
        static_cast<double>(shuffled_.size()) / static_cast<double>(table_.features);
    for (std::size_t i = 0; i < shuffled_.size(); ++i) {
      const double r_squared = 1 - (mean_square_error(sums_[i]) / variance);
      fit.drops[i % table_.features] += (fit.r_squared - r_squared) / shuffles;
    }
    return fit;
  }

 private:
  [[nodiscard]] double mean_square_error(const std::vector<double>& sums) const {
    double squares = 0;
    double voted = 0;
    for (std::size_t row = 0; row < table_.rows(); ++row) {
      if (counts_[row] == 0) continue;
      squares += std::pow((sums[row] / counts_[row]) - table_.responses[row], 2);
      ++voted;
    }
    return squares / voted;
  }

  const LevelTable& table_;
  std::vector<std::uint32_t> counts_;
  std::vector<std::vector<std::uint32_t>> shuffled_;  // columns of the features in turn
  std::vector<std::vector<double>> sums_;             // with each of those, and last with none
  std::vector<std::uint32_t> levels_;
};

}  // namespace

OutOfBagFit fit_random_forest(const LevelTable& table, std::uint64_t seed) {
  // A small table needs more of both for steady figures, and can afford them.
  const std::size_t trees = std::clamp<std::size_t>(2'000'000 / table.levels.size(), 40, 400);
  const std::size_t shuffles = std::clamp<std::size_t>(100'000 / table.levels.size(), 1, 30);

  Random random(seed);
  Votes votes(table, shuffles, random);
  std::vector<std::uint32_t> weights;
  for (std::size_t grown = 0; grown < trees; ++grown) {
    weights.assign(table.rows(), 0);
    for (std::size_t draw = 0; draw < table.rows(); ++draw) ++weights[random.below(table.rows())];
    const RegressionTree tree(table, weights, random);
    for (std::size_t row = 0; row < table.rows(); ++row) {
      if (weights[row] == 0) votes.add(tree, row);
    }
  }
  return votes.fit();
}

}  // namespace trimtab::core
