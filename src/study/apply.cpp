#include "study/apply.hpp"

#include <cmath>

#include "executor/guardian.hpp"

namespace trimtab::core {

Environment environment_for(const Knob& knob, const std::string& settings) {
  Environment environment = hook_environment();
  // Kokkos's own regions take no other number of threads.
  if (!knob.is_frequency()) environment.resize(1);
  std::ranges::move(knob.environment(settings), std::back_inserter(environment));
  return environment;
}

int run_with_levels(std::vector<std::string> words, const Knob& knob, const std::string& settings) {
  Guardian guardian;
  if (knob.is_frequency())
    guardian.set({.cpu_khz = std::llround(*to_number(knob.levels_of({}).high) * 1000)});
  const int status = wait_for(spawn({.words = std::move(words),
                                     .environment = environment_for(knob, settings),
                                     .shares_input = true,
                                     .shares_output = true})
                                  .id);
  if (knob.is_frequency()) guardian.restore();
  return status;
}

}  // namespace trimtab::core
