#pragma once

#include "executor/executor.hpp"
#include "study/ledger.hpp"

namespace trimtab::core {

// Spends a slow meter's windows only where they can matter. Energy is power times time, and
// variants differ far more in time than in power. So one is passed over if it would be beaten in
// every objective even at well under the least power seen. It then has no energy.
class EnergyTriage {
 public:
  // Both must outlive it.
  EnergyTriage(Executor& executor, Ledger& ledger);

  // For a trial that has only been timed.
  [[nodiscard]] bool is_worth_a_window(const Trial& trial) const;
  [[nodiscard]] Trial with_window(Trial trial);
  // To steer a search by, and never to report: at the usual power, where it has no energy.
  [[nodiscard]] Costs likely_costs(const Trial& trial) const;

  // Meters whichever of the ledger's trials are worth it, the fastest first.
  void settle(const std::function<void(const Trial&)>& on_metered);

 private:
  void note(const Trial& trial);
  [[nodiscard]] Costs costs_at(const Trial& trial, double power) const;

  Executor& executor_;
  Ledger& ledger_;
  std::vector<double> powers_;  // in joules a millisecond
  std::vector<Costs> metered_;
};

[[nodiscard]] bool lacks_energy(const Trial& trial);

}  // namespace trimtab::core
