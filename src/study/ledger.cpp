#include "study/ledger.hpp"

#include <utility>

namespace trimtab::core {

Ledger::Ledger(Tuning& tuning, Store* store) : tuning_(tuning), store_(store), figures_(tuning) {
  for (const Trial& trial : tuning.trials) {
    positions_.emplace(trial.point, positions_.size());
    is_confirmed_ |= trial.confirmed;
  }
}

const Trial* Ledger::find(const Point& point) const {
  const auto found = positions_.find(point);
  return found == positions_.end() ? nullptr : &tuning_.trials[found->second];
}

const Trial& Ledger::record(Trial trial) {
  trial.finished_at = Clock::now() - started_;
  if (store_ != nullptr) store_->add(trial);
  if (std::exchange(is_confirmed_, false)) {
    for (Trial& finalist : tuning_.trials) finalist.withdraw_confirmation();
    tuning_.notes.clear();
  }
  const std::size_t position = positions_.try_emplace(trial.point, positions_.size()).first->second;
  tuning_.trials.resize(positions_.size());
  return tuning_.trials[position] = std::move(trial);
}

void Ledger::confirm(std::vector<Trial> finalists, std::vector<std::string> notes) {
  for (Trial& finalist : finalists) {
    Trial& trial = tuning_.trials[positions_.at(finalist.point)];
    trial.confirm(std::move(finalist));
  }
  tuning_.notes = std::move(notes);
  is_confirmed_ = true;
  if (store_ != nullptr) store_->confirm(tuning_);
}

}  // namespace trimtab::core
