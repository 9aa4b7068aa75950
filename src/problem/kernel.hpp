#pragma once

#include <functional>

#include "problem/argument.hpp"

namespace trimtab::core {

enum class Language : std::uint8_t {
  c,
  cpp,
  cuda,
  opencl,
  kokkos,
  cuda_host,  // a host function in a CUDA source, which launches kernels itself
};

// As a problem file spells it, and as a sentence does.
[[nodiscard]] std::string_view word_for(Language language);
[[nodiscard]] std::string_view title_of(Language language);
// Whether its functions are kernels that we launch, on a grid.
[[nodiscard]] inline bool has_grid(Language language) {
  return language == Language::cuda || language == Language::opencl;
}
[[nodiscard]] inline bool is_cuda(Language language) {
  return language == Language::cuda || language == Language::cuda_host;
}

struct Define {
  std::string name;
  Expression value;
};

struct EnvironmentVariable {
  std::string name;
  Template value;
};

// One argument of a call, by its position in KernelTarget::arguments.
struct Passed {
  std::size_t argument = 0;
  bool initial = false;  // for a verifier: the buffer as it was before the run
};

struct Call {
  Template name;
  std::vector<Passed> passed;
  std::vector<Expression> block;  // where the language has a grid: one to three each
  std::vector<Expression> grid;
  std::optional<Expression> shared_memory;  // CUDA only: dynamic, in bytes
};

// Functions in a source file, and how to build and call them.
struct Kernel {
  NamedFile source;
  Language language = Language::cpp;
  std::vector<Call> calls;           // at least one; they run in order, and are timed together
  std::optional<Template> compiler;  // not where the language has a grid
  std::vector<Template> flags;
  std::vector<Define> defines;
  std::vector<EnvironmentVariable> environment;  // of the running kernel, if it is on the host
  bool parameters_are_macros = true;             // or else they are declared, as constants
  bool sees_parameters = true;                   // or else only its defines
  bool may_return_time = false;  // of one C++ call: a positive result is its time, in ms
};

// Every name in the expressions and templates that build and call it.
[[nodiscard]] std::set<std::string> names_used_by(const Kernel& kernel,
                                                  const std::vector<Argument>& arguments);

// A value for a parameter or a constant, from a file or a command line.
struct Setting {
  std::string name;
  Value value;
  Location where;
};
using Settings = std::vector<Setting>;

struct DefaultOutput {};
struct ReferenceKernel {
  Kernel kernel;
  Settings parameters;  // values that it always runs with, which need not be in the space
};
struct Verifier {
  Kernel function;  // C or C++
};
struct ExpectedFile {
  std::size_t argument = 0;
  NamedFile file;
};
struct ExpectedFiles {
  std::vector<ExpectedFile> files;  // one for each checked output
};
// The caller's own function, which is shown the checked outputs of each variant's first run.
struct CallersVerifier {
  using Outputs = std::vector<std::span<const std::byte>>;

  std::function<bool(const Outputs& outputs)> accepts;
  std::string identity;  // changes when the function does
};
using Reference =
    std::variant<DefaultOutput, ReferenceKernel, Verifier, CallersVerifier, ExpectedFiles>;

// A measure that the caller's own function computes, from the parameters and a run's time.
struct DerivedMeasure {
  std::string name;
  std::function<double(const NamedValues& configuration, double time)> compute;
};

struct KernelTarget {
  Kernel kernel;
  std::vector<Argument> arguments;
  Reference reference;
  Tolerances tolerances;        // where a buffer has none of its own
  std::optional<Kernel> setup;  // C or C++; it writes the arguments that have a SetUpFill
  bool flush_cache = false;     // before each timed run
  std::vector<DerivedMeasure> derived;
};

// Every name that builds the set-up function or shapes what it is passed.
[[nodiscard]] std::set<std::string> names_used_by_setup(const KernelTarget& target);

}  // namespace trimtab::core
