#pragma once

#include "formats/evaluation_lines.hpp"
#include "study/subject.hpp"
#include "study/tuners.hpp"

namespace trimtab::core {

// The tuner is to blame, and not the problem or the machine.
class TunerFailed : public InputError {
 public:
  using InputError::InputError;
};

// Starts the tuner's command and answers it, until it ends or has spent the budget. Gives its
// trials in order.
[[nodiscard]] std::vector<Trial> search_with(const Tuner& tuner, Subject& subject,
                                             const Assignment& assignment, const StopFlag& stop);

}  // namespace trimtab::core
