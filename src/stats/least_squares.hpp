#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace trimtab::core {

// Rows are made on demand, so memory does not grow with their number.
struct LinearModel {
  std::vector<std::size_t> widths;  // each term is so many adjacent columns
  std::vector<double> values;       // by row
  std::vector<double> weights;
  std::function<void(std::size_t row, std::span<double> columns)> fill_row;
};

struct TermFit {
  // The terms whose columns are linearly dependent with its own, perhaps itself among them. If
  // there are any, the data do not determine it, and it has no coefficients.
  std::vector<std::size_t> aliases;
  std::vector<double> coefficients;
  double squares = 0;  // by how much the residual would grow without it
};

struct LinearFit {
  std::vector<TermFit> terms;
  // One for each column that is independent of those before it: the values' component along the
  // unit vector that it adds. So their number is the rank.
  std::vector<double> contrasts;
  double residual_squares = 0;
};

// Weighted least squares. It is meant for columns of small integers, whose products are exact.
[[nodiscard]] LinearFit fit_least_squares(const LinearModel& model);

}  // namespace trimtab::core
