#pragma once

#include <span>
#include <string>

#include "analysis/effects.hpp"
#include "analysis/pareto.hpp"

namespace trimtab::core {

[[nodiscard]] std::string effects_text(const Effects& effects);

// The points are numbered from 1. With no `shown_parameters`, all are shown.
[[nodiscard]] std::string front_text(const Tuning& tuning, const Front& front,
                                     std::span<const std::string> shown_parameters);

}  // namespace trimtab::core
