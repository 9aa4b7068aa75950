#pragma once

#include <optional>
#include <vector>

namespace trimtab::core {

struct Interval {
  double low = 0;
  double high = 0;
};

struct Estimate {
  double value = 0;
  std::optional<Interval> interval;  // absent when one sample is all there is
};

// Each of these needs at least one value.

[[nodiscard]] double median(std::vector<double> values);

// The median and its interval. The ends are order statistics, which assume nothing about the
// distribution. Too few values for that, under six at 95%, get Student's interval.
[[nodiscard]] Estimate estimate_median(std::vector<double> values, double confidence = 0.95);

// The mean of the middle 60%, with Tukey and McLaughlin's interval. On paired differences it is
// nearly as sharp as the t test, and a few disturbed runs do not blunt it.
[[nodiscard]] Estimate estimate_trimmed_mean(std::vector<double> values, double confidence);

}  // namespace trimtab::core
