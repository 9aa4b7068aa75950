#pragma once

#include <memory>

#include "store/store.hpp"
#include "study/tune.hpp"

namespace trimtab::core {

// What any tuner can be set to search: a problem that is run, or a recording that is looked up.
class Subject {
 public:
  virtual ~Subject() = default;

  [[nodiscard]] virtual const Space& space() const = 0;
  // Its description and its context, with no trials.
  [[nodiscard]] virtual const Tuning& blank() const = 0;
  [[nodiscard]] virtual Store::Setup store_setup() const = 0;
  // A recording's trials; null for a problem.
  [[nodiscard]] virtual const Tuning* recording() const { return nullptr; }

  // Throws an InputError unless the settings name a valid configuration.
  [[nodiscard]] virtual Point point_for(const Settings& settings) const = 0;
  [[nodiscard]] virtual Trial measure(const Point& point, const SamplingRule& rule) = 0;
  // The trials of our own search, as `tune` would run it, in order and unconfirmed.
  [[nodiscard]] virtual std::vector<Trial> search(const StrategyKind* strategy,
                                                  std::uint64_t budget, std::uint64_t seed) = 0;
  // Ends its workers and starts afresh, having built nothing.
  virtual void restart() {}
  // Puts back what it changed on the machine.
  virtual void finish() {}
};

// Of the options, these take the executor's, the objectives and the samples.
[[nodiscard]] std::unique_ptr<Subject> live_subject(Problem problem, TuneOptions options,
                                                    const StopFlag& stop);
[[nodiscard]] std::unique_ptr<Subject> recorded_subject(Tuning recording, const Location& where,
                                                        const StopFlag& stop);

}  // namespace trimtab::core
