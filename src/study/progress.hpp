#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/units.hpp"

namespace trimtab::core {

struct Trial;

struct Progress {
  enum class Phase : std::uint8_t { searching, metering, confirming };

  Phase phase = Phase::searching;
  std::uint64_t done = 0;  // the reused trials too
  std::uint64_t reused = 0;
  std::uint64_t failed = 0;
  std::optional<std::uint64_t> total;
  Clock::time_point started;
  std::optional<Clock::time_point> deadline;
  std::string best;  // its figure and its configuration; empty until there is one
};

// Hears what a run is doing, on the thread that runs it.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void on_note(const std::string& /*note*/) {}
  virtual void on_progress(const Progress& /*progress*/) {}
  // Each that the search measures.
  virtual void on_trial(const Trial& /*trial*/) {}
};

}  // namespace trimtab::core
