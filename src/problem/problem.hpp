#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "problem/kernel.hpp"
#include "space/constraint.hpp"

namespace trimtab::core {

// An Expression may use the device's limits and the constants before it.
struct Constant {
  std::string name;
  std::variant<Value, Expression> definition;
  Location where;
};

struct ParameterDefinition {
  std::string name;
  std::variant<std::vector<Value>, Expression> values;
  Location where;
};

// A value for a parameter or a constant, from a file or a command line.
struct Setting {
  std::string name;
  Value value;
  Location where;
};
using Settings = std::vector<Setting>;

// Computed from the constants, the parameters, a sample's values and the metrics before it.
struct Metric {
  std::string name;
  Expression formula;
};

// The caller's own function. `bind` is given the constants and the parameters, outside the timed
// span. A call writes one value for each of `measures`; unless "time" is among them, it is timed.
struct FunctionTarget {
  using Call = std::function<void(std::span<double> values)>;

  std::vector<std::string> measures;
  std::function<Call(const NamedValues& values)> bind;
};

// A file that holds only a space, or whose space is all that we can use.
struct NoTarget {
  std::optional<InputError> refusal;  // why it cannot be run, though it names a kernel
};

// A problem as it was written. An Instance gives it a device and values for its constants.
struct Problem {
  std::string name;
  Path file;    // as the user gave it; empty for a problem made in code
  Path folder;  // absolute
  std::vector<Constant> constants;
  std::vector<ParameterDefinition> parameters;
  std::vector<Constraint> constraints;
  Settings defaults;
  std::vector<Metric> metrics;
  std::vector<Settings> check_sizes;
  std::variant<NoTarget, KernelTarget, FunctionTarget> target;
  // The file's own choices, spelt as for --budget and --strategy, which override them; or empty.
  std::string budget;
  std::string strategy;
};

// What a run of the target gives, "time" first.
[[nodiscard]] std::vector<std::string> measure_names(const Problem& problem);

}  // namespace trimtab::core
