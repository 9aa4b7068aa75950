#include "results/trial.hpp"

namespace trimtab {

std::string_view to_string(Outcome outcome) {
  static constexpr std::array<std::string_view, core::all_outcomes.size()> names = {
      "ok",        "compile_failed", "launch_failed", "crashed",
      "timed_out", "wrong_result",   "out_of_bounds", "failed"};
  return names.at(static_cast<std::size_t>(outcome));
}

std::optional<Outcome> core::outcome_named(std::string_view name) {
  for (const Outcome outcome : all_outcomes) {
    if (to_string(outcome) == name) return outcome;
  }
  return std::nullopt;
}

}  // namespace trimtab
