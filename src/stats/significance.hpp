#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace trimtab::core {

// A line of an analysis of variance.
struct Variation {
  double squares = 0;
  std::size_t degrees = 0;

  [[nodiscard]] double mean_square() const { return squares / static_cast<double>(degrees); }
};

// The p of the F test. Both need a degree of freedom. With no error at all, it is 0 or 1.
[[nodiscard]] double f_test(const Variation& term, const Variation& error);

// Lenth's pseudo standard error of contrasts with one variance, of which most are taken to be
// noise. It has a third as many degrees of freedom as there are contrasts.
[[nodiscard]] double pseudo_standard_error(std::vector<double> contrasts);

// Which hypotheses Holm's procedure rejects; the chance of any false rejection is at most `level`.
[[nodiscard]] std::vector<bool> holm_rejects(std::span<const double> p_values, double level);

// Runs of several values each.
struct Cloud {
  std::size_t count = 0;
  std::vector<double> mean;
  std::vector<double> scatter;  // sums of products of deviations, one row after another
};

// The p of Hotelling's two-sample test, or nothing for two single runs. A difference in a
// direction in which no run varies gives 0.
[[nodiscard]] std::optional<double> hotelling_test(const Cloud& one, const Cloud& other);

}  // namespace trimtab::core
