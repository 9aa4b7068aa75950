#pragma once

// The options that several commands share.

#include "cli/command.hpp"
#include "executor/executor.hpp"

namespace trimtab::cli {

// PROBLEM, --set and --device.
[[nodiscard]] std::vector<Option> problem_options();
// Those, with a one-liner's and the ones that say how to measure.
[[nodiscard]] std::vector<Option> measuring_options();

[[nodiscard]] core::ExecutorOptions read_problem_options(const Arguments& arguments);
[[nodiscard]] core::ExecutorOptions read_measuring_options(const Arguments& arguments);
[[nodiscard]] Option max_slowdown_option();
// As a share.
[[nodiscard]] std::optional<double> read_max_slowdown(const Arguments& arguments);
[[nodiscard]] std::optional<std::uint32_t> read_samples(const Arguments& arguments);

// Words of the form name=value. `place` is named in errors.
[[nodiscard]] core::Settings read_settings(const std::vector<std::string>& words,
                                           const std::string& place);
[[nodiscard]] std::pair<std::string, std::string> split_setting(const std::string& word,
                                                                const std::string& place);
// "1,2,4".
[[nodiscard]] std::vector<Value> read_values(const std::string& name, const std::string& text,
                                             const std::string& place);
// The words of --set, in which numbers may be listed: every combination of them.
[[nodiscard]] std::vector<core::Settings> read_sizes(const std::vector<std::string>& words);
[[nodiscard]] std::int64_t read_integer(const Arguments& arguments, const std::string& name,
                                        std::int64_t least, std::int64_t most);

}  // namespace trimtab::cli
