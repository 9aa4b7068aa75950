#pragma once

#include "study/knob.hpp"

namespace trimtab::core {

// Runs a program once with its regions at these levels, on our own streams, and gives its status as
// waitpid does. With the frequency knob, a guardian puts the machine's settings back afterwards.
[[nodiscard]] int run_with_levels(std::vector<std::string> words, const Knob& knob,
                                  const std::string& settings, const StopFlag& stop);

// What a program needs in its environment to run so, with nothing else of ours.
[[nodiscard]] Environment environment_for(const Knob& knob, const std::string& settings);

}  // namespace trimtab::core
