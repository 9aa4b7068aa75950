#pragma once

#include "study/ledger.hpp"
#include "study/subject.hpp"

namespace trimtab::core {

// Answers another tuner's configurations. Each is checked and timed as in our own search, and once.
class Evaluator {
 public:
  // Both must outlive it.
  Evaluator(Subject& subject, Ledger& ledger);

  // A line that names no valid configuration is answered too, and leaves no trial.
  [[nodiscard]] std::string answer(std::string_view line, const Location& where);

 private:
  const Trial& trial_of(const Point& point);
  void note_cost(const Trial& trial);

  Subject& subject_;
  Ledger& ledger_;
  std::optional<double> best_cost_;
};

}  // namespace trimtab::core
