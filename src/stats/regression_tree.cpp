#include "stats/regression_tree.hpp"

#include <algorithm>
#include <numeric>

namespace trimtab::core {

class RegressionTree::Grower {
 public:
  Grower(const LevelTable& table, std::span<const std::uint32_t> weights, Random& random)
      : table_(table), random_(random), by_level_(std::ranges::max(table.levels) + 1) {
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const double weight = weights[row];
      if (weight > 0) members_.push_back({row, {weight, weight * table.responses[row]}});
    }
  }

  std::vector<Node> grow() && {
    grow(members_, 0);
    return std::move(nodes_);
  }

 private:
  // It bounds the time where every split peels off a single row.
  static constexpr int most_depth = 64;

  struct Sums {
    double weight = 0;
    double response = 0;

    void operator+=(const Sums& other) {
      weight += other.weight;
      response += other.response;
    }
  };
  struct Member {
    std::size_t row;
    Sums sums;
  };
  struct Split {
    double gain = -1;  // the fall in the sum of squares
    std::uint32_t feature = 0;
    std::uint32_t last_low_level = 0;
  };

  void grow(std::span<Member> members, int depth) {
    Sums total;
    bool is_pure = true;
    for (const Member& member : members) {
      total += member.sums;
      is_pure &= table_.responses[member.row] == table_.responses[members.front().row];
    }
    const std::size_t node = nodes_.size();
    nodes_.push_back({.mean = static_cast<float>(total.response / total.weight)});
    if (is_pure || depth == most_depth) return;

    Split best;
    const std::size_t first = random_.below(table_.features);
    for (std::size_t i = 0; i < table_.features; ++i)
      improve(best, members, total, static_cast<std::uint32_t>((first + i) % table_.features));
    if (best.gain < 0) return;

    const auto high = std::ranges::partition(members, [&](const Member& member) {
      return table_.row(member.row)[best.feature] <= best.last_low_level;
    });
    grow({members.begin(), high.begin()}, depth + 1);
    nodes_[node] = {best.feature, best.last_low_level, static_cast<std::uint32_t>(nodes_.size())};
    grow(high, depth + 1);
  }

  void improve(Split& best, std::span<const Member> members, const Sums& total,
               std::uint32_t feature) {
    present_.clear();
    for (const Member& member : members) {
      const std::uint32_t level = table_.row(member.row)[feature];
      if (by_level_[level].weight == 0) present_.push_back(level);
      by_level_[level] += member.sums;
    }
    std::ranges::sort(present_);
    Sums low;
    for (std::size_t i = 0; i + 1 < present_.size(); ++i) {
      low += by_level_[present_[i]];
      const double excess = low.response - (low.weight * total.response / total.weight);
      const double gain =
          excess * excess * total.weight / (low.weight * (total.weight - low.weight));
      if (gain > best.gain) best = {gain, feature, std::midpoint(present_[i], present_[i + 1])};
    }
    for (const std::uint32_t level : present_) by_level_[level] = {};
  }

  const LevelTable& table_;
  Random& random_;
  std::vector<Member> members_;
  std::vector<Node> nodes_;
  std::vector<Sums> by_level_;  // all zero between calls of `improve`
  std::vector<std::uint32_t> present_;
};

RegressionTree::RegressionTree(const LevelTable& table, std::span<const std::uint32_t> weights,
                               Random& random)
    : nodes_(Grower(table, weights, random).grow()) {}

double RegressionTree::predict(std::span<const std::uint32_t> row) const {
  const Node* node = nodes_.data();
  while (node->high_child != 0)
    node = row[node->feature] <= node->last_low_level ? node + 1 : &nodes_[node->high_child];
  return node->mean;
}

}  // namespace trimtab::core
