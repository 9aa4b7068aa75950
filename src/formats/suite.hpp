#pragma once

// The benchmarks that come with the program: suite/NAME/LANGUAGE.toml (docs/suite.md).

#include <optional>
#include <string>
#include <vector>

#include "problem/problem.hpp"

namespace trimtab::core {

struct Benchmark {
  std::string name;
  std::vector<std::string> languages;  // the first is its default
  std::string summary;
  Path folder;
};

// By name.
[[nodiscard]] std::vector<Benchmark> list_benchmarks();

// The file that "suite:NAME" or "suite:NAME/LANGUAGE" stands for; empty for any other word. Throws
// for a name or a language that the suite lacks.
[[nodiscard]] std::optional<Path> benchmark_file(std::string_view word);

// Throws if a setting gives a benchmark a size class that it lacks.
void require_size_class(const Settings& settings);

}  // namespace trimtab::core
