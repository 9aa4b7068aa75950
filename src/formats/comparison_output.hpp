#pragma once

#include "analysis/comparison.hpp"

namespace trimtab::core {

[[nodiscard]] std::string comparison_text(const Comparison& comparison);
[[nodiscard]] std::string comparison_json(const Comparison& comparison);

}  // namespace trimtab::core
