#pragma once

// The options of every command that takes RESULTS.

#include "cli/command.hpp"
#include "formats/load_options.hpp"
#include "results/results.hpp"

namespace trimtab::cli {

// RESULTS, --objective, --factors and --context.
[[nodiscard]] std::vector<Option> results_options();

[[nodiscard]] core::LoadOptions read_load_options(const Arguments& arguments);

// Only the context that --context names, if it is given.
[[nodiscard]] core::Results read_results(const Arguments& arguments);
// Throws, listing the contexts, unless that leaves exactly one.
[[nodiscard]] core::Tuning read_one_context(const Arguments& arguments);
// The same, with `options` in place of what --objective and --factors say.
[[nodiscard]] core::Tuning read_one_context(const Arguments& arguments,
                                            const core::LoadOptions& options);

}  // namespace trimtab::cli
