#pragma once

// The options of every command that takes RESULTS.

#include "cli/options.hpp"
#include "formats/load_options.hpp"
#include "results/results.hpp"

namespace trimtab::cli {

// RESULTS, --objective, --factors and --context.
[[nodiscard]] std::vector<Option> results_options();

[[nodiscard]] core::LoadOptions read_load_options(const Arguments& arguments);

// The contexts of a file that is not the only one, so that errors name it. There is at least one.
[[nodiscard]] std::vector<core::Tuning> read_one_of_several(const std::string& file,
                                                            const core::LoadOptions& options);

// Of a list with an item for each context, leaves the one that --context names, if it is given.
template <class Item>
void keep_chosen_context(const Arguments& arguments, std::vector<Item>& items) {
  if (!arguments.has("--context") || items.empty()) return;
  std::swap(items.front(), items[read_integer(arguments, "--context", 1, std::ssize(items)) - 1]);
  items.resize(1);
}

// Only the context that --context names, if it is given.
[[nodiscard]] core::Results read_results(const Arguments& arguments);
// Throws, listing the contexts, unless that leaves exactly one.
[[nodiscard]] core::Tuning read_one_context(const Arguments& arguments);
// The same, with `options` in place of what --objective and --factors say.
[[nodiscard]] core::Tuning read_one_context(const Arguments& arguments,
                                            const core::LoadOptions& options);

}  // namespace trimtab::cli
