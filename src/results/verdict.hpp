#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/figures.hpp"

namespace trimtab::core {

// What a tuning's trials show. The pointers lead into the tuning.
struct Verdict {
  const Trial* best = nullptr;
  std::vector<const Trial*> ties;   // finalists that cannot be told from the best
  std::vector<const Trial*> front;  // with several objectives: those that no other beats in all
  const Trial* default_trial = nullptr;
  // How many times better than the default, in the first objective. Only fresh samples give one.
  std::optional<Estimate> speedup;
  std::vector<std::string> notes;
};

[[nodiscard]] Verdict judge(const Tuning& tuning);

// A screening's first design only selects the regions; its choice comes from the factorial.
[[nodiscard]] bool is_preliminary(const Tuning& tuning);

// Whether, over the rounds that two finalists share, `other` is worse than `best` beyond chance.
// Pairing the rounds cancels whatever drifts more slowly than one round lasts.
[[nodiscard]] bool is_surely_worse(const Figures& figures, const Trial& other, const Trial& best,
                                   double confidence, std::size_t objective = 0);

}  // namespace trimtab::core
