#include "study/evaluator.hpp"

#include "formats/evaluation_lines.hpp"

namespace trimtab::core {

Evaluator::Evaluator(Subject& subject, Ledger& ledger) : subject_(subject), ledger_(ledger) {
  for (const Trial& trial : ledger.tuning().trials) note_cost(trial);
}

std::string Evaluator::answer(std::string_view line, const Location& where) {
  Point point;
  try {
    point = subject_.point_for(read_configuration_line(line, where));
  } catch (const InputError& error) {
    return invalid_line(error);
  }
  const Trial& trial = trial_of(point);
  return trial_line(ledger_.tuning(), ledger_.figures(), trial);
}

const Trial& Evaluator::trial_of(const Point& point) {
  if (const Trial* known = ledger_.find(point)) return *known;
  const bool can_race = ledger_.tuning().description.objectives.size() == 1;
  const SamplingRule rule{
      .best_cost = can_race ? best_cost_ : std::nullopt,
      .cost = [&](const Sample& sample) { return ledger_.figures().cost(point, sample); },
      .window = SamplingRule::Window::brief};
  const Trial& trial = ledger_.record(subject_.measure(point, rule));
  note_cost(trial);
  return trial;
}

void Evaluator::note_cost(const Trial& trial) {
  const auto cost = ledger_.figures().cost(trial);
  if (cost && (!best_cost_ || *cost < *best_cost_)) best_cost_ = cost;
}

}  // namespace trimtab::core
