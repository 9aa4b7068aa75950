#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/results.hpp"
#include "stats/estimate.hpp"

namespace trimtab::core {

struct Figure {
  std::string name;
  Estimate estimate;
};

// Turns samples into figures. A measure's figure is its median, and a metric's is its formula on
// those medians. Metrics are not stored, so one can be added or changed without measuring again.
class Figures {
 public:
  // The tuning must outlive this object.
  explicit Figures(const Tuning& tuning);

  // The level of a finalist's intervals. The winner is whichever looks best, so its interval holds
  // 95% of the time only if those of all who stayed to the last round hold together (Bonferroni).
  [[nodiscard]] double finalists_confidence() const { return finalists_confidence_; }

  // The measures, then the metrics. One that has no finite value is left out.
  [[nodiscard]] std::vector<Figure> of(const Trial& trial) const;

  // Empty for a failure, or where the objective has no finite value.
  [[nodiscard]] std::optional<double> cost(const Trial& trial, std::size_t objective = 0) const;
  // One for each objective; empty if any is.
  [[nodiscard]] Costs costs(const Trial& trial) const;
  [[nodiscard]] Costs costs(const Point& point, const Sample& sample) const;
  [[nodiscard]] std::optional<double> cost(const Point& point, const Sample& sample,
                                           std::size_t objective = 0) const;

 private:
  [[nodiscard]] std::vector<double> with_metrics(const Point& point, const Sample& sample) const;

  const Description* description_;
  double finalists_confidence_;
  Scope constants_;
  std::vector<std::string> names_;
  std::vector<std::size_t> objective_columns_;
};

// The measures and the metrics: the names that an objective may have.
[[nodiscard]] std::vector<std::string> figure_names(const Description& description);

// The median of each measure.
[[nodiscard]] Sample median_sample(const std::vector<Sample>& samples);

// "538.2 us" for a time, and otherwise four significant digits.
[[nodiscard]] std::string figure_text(const std::string& name, double value);

}  // namespace trimtab::core
