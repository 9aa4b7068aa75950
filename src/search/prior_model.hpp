#pragma once

#include "search/encoding.hpp"
#include "search/prior.hpp"

namespace trimtab::core {

// A prior's score for any point: its own where it has one, and otherwise a model's guess.
class PriorModel {
 public:
  // The prior must outlive it.
  PriorModel(const Prior& prior, const Axes& axes);

  [[nodiscard]] std::vector<float> scores(std::span<const Point> points);

 private:
  void fit();

  const Prior& prior_;
  Encoding encoding_;
  std::optional<GaussianProcess> model_;  // fitted at the first point that the prior lacks
  std::size_t data_ = 0;
};

}  // namespace trimtab::core
