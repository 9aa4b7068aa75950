#pragma once

#include "results/results.hpp"

namespace trimtab::core {

struct TextStyle {
  bool colour = false;
  bool all_failures = false;  // otherwise the first few of each outcome
};

// For people. Control characters in users' text and logs are shown as '?'.
[[nodiscard]] std::string summary_text(const Results& results, const TextStyle& style);
[[nodiscard]] std::string trial_text(const Tuning& tuning, const Trial& trial,
                                     const TextStyle& style);

}  // namespace trimtab::core
