#pragma once

// The tuners that `compare` knows, and how to start each one's adapter (adapters/).

#include "os/files.hpp"
#include "search/strategy.hpp"

namespace trimtab::core {

struct Tuner {
  std::string name;                  // as it was typed
  std::string kind;                  // such as "ktt"; empty for a program of the user's
  std::string strategy;              // empty for its default
  std::vector<std::string> command;  // empty for Trimtab itself
  std::string version;               // a digest of what the command runs

  [[nodiscard]] bool is_ours() const { return kind == "trimtab"; }
  // Null for the default.
  [[nodiscard]] const StrategyKind* our_strategy() const;
};

[[nodiscard]] std::vector<std::string> known_tuners();

// Reads "NAME", "NAME:STRATEGY" or the path of a program. Throws for a name that is not known.
[[nodiscard]] Tuner name_tuner(const std::string& word);

// Gives it a command and a version, building its adapter in `folder` if need be. Throws an
// InputError that says what is missing.
void prepare_tuner(Tuner& tuner, const Path& folder);

}  // namespace trimtab::core
