#pragma once

#include "executor/build_pool.hpp"
#include "space/parameter.hpp"

namespace trimtab::core {

// The configurations that an executor was given, waiting for their builds. Its functions are those
// of Executor.
class BuildQueue {
 public:
  // Where variants run on the compilers' cores, building and measuring `take_turns`.
  BuildQueue(BuildPool& pool, bool take_turns) : pool_(pool), take_turns_(take_turns) {}

  [[nodiscard]] std::size_t vacancies(bool just_in_time) const;
  // A null ticket has nothing to wait for.
  void add(Point point, BuildPool::Ticket ticket);
  [[nodiscard]] std::optional<Point> take_ready(Clock::time_point deadline);
  void cancel();

 private:
  BuildPool& pool_;
  bool take_turns_;
  std::deque<Point> points_;
  std::deque<BuildPool::Ticket> tickets_;  // one for each of those
};

}  // namespace trimtab::core
