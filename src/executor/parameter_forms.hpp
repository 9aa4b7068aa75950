#pragma once

// How parameters reach a source: as macros, or as declarations, which rewrite nothing.

#include "measure/plan.hpp"
#include "measure/sources.hpp"
#include "problem/instance.hpp"

namespace trimtab::core {

struct SeenParameter {
  enum class Form : std::uint8_t { macro, constant, type };

  std::string name;
  Form form = Form::macro;
};

// Those that could change the kernel's code. No other causes a second compile.
[[nodiscard]] std::vector<SeenParameter> seen_parameters(const Instance& instance,
                                                         const Kernel& kernel,
                                                         const Sources& sources);

// Adds to the job's macros or to its declarations.
void give_to_source(BuildJob& job, const SeenParameter& parameter, const Value& value);

}  // namespace trimtab::core
