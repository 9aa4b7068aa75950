#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "trimtab/outcome.hpp"
#include "trimtab/problem.hpp"

namespace trimtab {

/// A 95% confidence interval.
struct Interval {
  double low = 0;
  double high = 0;
};

struct Context {
  std::string device;
  Configuration constants;
};

struct Trial {
  Configuration configuration;
  Context context;
  Outcome outcome = Outcome::failed;
  std::map<std::string, double> values;       ///< "time" is in milliseconds
  std::map<std::string, Interval> intervals;  ///< none from a single sample
  std::size_t samples = 0;
  std::string message;  ///< the evidence of a failure
};

struct Winner {
  Context context;
  std::optional<Trial> best;
  std::vector<Trial> ties;
  std::optional<double> speedup;  ///< over the default configuration
  std::vector<std::string> notes;
};

class Results {
 public:
  /// Reads a store, which may be in use, or another tuner's recording or a CSV table.
  [[nodiscard]] static Results load(const std::filesystem::path& file);

  [[nodiscard]] std::vector<Trial> trials() const;
  /// One for each context.
  [[nodiscard]] std::vector<Winner> winners() const;
  /// The first context's.
  [[nodiscard]] std::optional<Trial> best() const;

  /// How many configurations `tune` ran, and took from the store; zero for loaded results.
  [[nodiscard]] std::size_t measured() const;
  [[nodiscard]] std::size_t reused() const;
  [[nodiscard]] bool interrupted() const;

  /// What `trimtab tune` prints, without and with --json.
  [[nodiscard]] std::string summary() const;
  [[nodiscard]] std::string json() const;

 private:
  friend struct Internals;
  struct State;
  Results() = default;

  std::shared_ptr<const State> state_;
};

}  // namespace trimtab
