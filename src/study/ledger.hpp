#pragma once

#include <unordered_map>

#include "results/figures.hpp"
#include "store/store.hpp"

namespace trimtab::core {

// A run's trials: in the tuning, and in the store if there is one.
class Ledger {
 public:
  // Both must outlive it.
  Ledger(Tuning& tuning, Store* store);

  [[nodiscard]] const Tuning& tuning() const { return tuning_; }
  [[nodiscard]] const Figures& figures() const { return figures_; }
  // Null if the configuration has no trial.
  [[nodiscard]] const Trial* find(const Point& point) const;

  // It replaces an earlier trial of its configuration, and voids the confirmation.
  const Trial& record(Trial trial);

  [[nodiscard]] bool is_confirmed() const { return is_confirmed_; }
  void confirm(std::vector<Trial> finalists, std::vector<std::string> notes);

 private:
  Tuning& tuning_;
  Store* store_;
  Figures figures_;
  std::unordered_map<Point, std::size_t, PointHash> positions_;
  bool is_confirmed_ = false;
  Clock::time_point started_ = Clock::now();
};

}  // namespace trimtab::core
