#pragma once

#include "analysis/pareto.hpp"
#include "formats/json_writer.hpp"
#include "study/screen.hpp"

namespace trimtab::cli {

// A screening, and what follows from it.
struct ScreeningReport {
  const core::Screening& screening;
  std::string knob;
  std::optional<core::Front> front;
  std::vector<std::string> commands;  // that run the program at each point of the front
  double max_slowdown = 0;
};

[[nodiscard]] std::string screening_text(const ScreeningReport& report);
void write_screening(core::JsonWriter& json, const ScreeningReport& report);

}  // namespace trimtab::cli
