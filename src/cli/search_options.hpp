#pragma once

// The options that `tune` and `replay` share.

#include "cli/command.hpp"
#include "results/results.hpp"

namespace trimtab::cli {

[[nodiscard]] std::string strategy_names();
[[nodiscard]] Option prior_option();

[[nodiscard]] std::uint64_t read_seed(const Arguments& arguments);
[[nodiscard]] std::vector<core::Tuning> read_prior(const Arguments& arguments);

}  // namespace trimtab::cli
