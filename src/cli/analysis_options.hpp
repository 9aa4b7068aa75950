#pragma once

// The options that `effects` and `pareto` share.

#include "cli/command.hpp"
#include "results/results.hpp"

namespace trimtab::cli {

// Those of every RESULTS, with --metric and --trim.
[[nodiscard]] std::vector<Option> analysis_options();

// One context, with each --metric added. `wanted`, the text of `flag`, becomes its objectives
// unless it is empty; `edp` may be among them.
[[nodiscard]] core::Tuning read_for_analysis(const Arguments& arguments, const std::string& flag,
                                             const std::string& wanted);

// The words of an option that may be repeated, and may list them with commas.
[[nodiscard]] std::vector<std::string> read_list(const Arguments& arguments,
                                                 const std::string& name);
// "0.05" or "5%"; 0 if the option is absent.
[[nodiscard]] double read_share(const Arguments& arguments, const std::string& name);

}  // namespace trimtab::cli
