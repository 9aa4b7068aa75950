#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/results.hpp"
#include "stats/significance.hpp"

namespace trimtab::core {

struct EffectOptions {
  std::string response;              // a measure or a metric
  std::vector<std::string> factors;  // empty: all that vary
  std::size_t order = 1;             // the most factors in one term
  double trim = 0;                   // the share of each trial's runs to drop at each end, by time
};

struct LevelMean {
  Value level;
  double mean = 0;  // fitted, with the other factors averaged over their levels
};

struct Effect {
  std::string term;  // "A", or "A:B"
  // Among two-level factors, the fitted mean where the term is +1 less that where it is -1.
  // Otherwise the range of what the term adds, which has no sign. Empty if it is aliased.
  std::optional<double> effect;
  std::optional<double> p;
  Variation variation;                    // what it explains, given all the other terms
  std::vector<LevelMean> levels;          // of a main effect, from low to high
  std::vector<std::string> aliased_with;  // terms, or "mean"
};

enum class TestMethod : std::uint8_t { none, f_test, lenth };

struct Effects {
  std::string response;
  std::string unit;           // "ms", "J", or empty where it is not known
  std::vector<Effect> terms;  // the main effects, then the pairs, and so on
  TestMethod method = TestMethod::none;
  double mean = 0;
  std::size_t runs = 0;
  std::size_t combinations = 0;  // of the factors' levels, that have runs
  // The residual is the sum of these: the spread among runs of one combination, and what the terms
  // leave unexplained between combinations.
  Variation pure_error;
  Variation lack_of_fit;
  std::optional<double> lack_of_fit_p;
  std::vector<std::string> notes;
};

// One for the mean, and for each term the product of its factors' levels less one.
inline constexpr std::size_t most_coefficients = 1024;

// Fits single runs by least squares. Failed trials are missing cells. Throws an InputError for an
// unknown name, a model past the limits, or if no run has the response.
[[nodiscard]] Effects fit_effects(const Tuning& tuning, const EffectOptions& options);

}  // namespace trimtab::core
