#pragma once

#include <functional>

#include "cluster/member.hpp"
#include "executor/executor.hpp"
#include "results/objective.hpp"

namespace trimtab::core {

class World;

// All the devices of a run, here and on other ranks.
class Team {
 public:
  virtual ~Team() = default;

  // Throws as `open` does. Every size but the first must be checked before any is opened.
  virtual void check(const Settings& overrides) { (void)open(overrides); }
  // An executor for each model of device, at these values of the constants. They are for use one
  // after another, and until the next call. Throws for bad input, as open_executor does.
  [[nodiscard]] virtual std::vector<std::unique_ptr<Executor>> open(const Settings& overrides) = 0;
  // Empty for a run on one device.
  [[nodiscard]] virtual std::vector<Member> members() const { return {}; }
  // Notes any that were dropped, and have not been told of.
  virtual void tell_of_drops() {}
};

// `world` is null without MPI. The overrides among the options are those of the first `open`.
[[nodiscard]] std::unique_ptr<Team> open_team(Problem problem, const ExecutorOptions& options,
                                              std::vector<Objective> objectives, World* world,
                                              const StopFlag& stop,
                                              std::function<void(const std::string&)> note);

// The device that timed the finalists was dropped, so their rounds must begin again on another.
class LeadReplaced : public std::exception {};

// The last device of a model was dropped, for this reason.
class ModelLost : public InputError {
 public:
  explicit ModelLost(const InputError& error) : InputError(error) {}
};

}  // namespace trimtab::core
