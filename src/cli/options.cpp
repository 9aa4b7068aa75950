#include "cli/options.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "study/tune.hpp"

namespace trimtab::cli {

using core::format;
using core::InputError;

std::vector<Option> problem_options() {
  return {{"PROBLEM", "", "A problem file"},
          {"--set", "NAME=VALUE", "Give a constant another value; may be repeated",
           Option::Kind::repeated},
          {"--device", "D", "A device's id, number or part of its name; default: the first"}};
}

std::vector<Option> measuring_options() {
  std::vector<Option> options = problem_options();
  options.insert(options.end(),
                 {{"--samples", "N", "Time every configuration exactly N times"},
                  {"--timeout", "TIME", "The limit on one run of a variant; default: 30s"},
                  {"--compile-timeout", "TIME",
                   "The limit on one compile; default: five timeouts, at least 10s"}});
  return options;
}

core::ExecutorOptions read_problem_options(const Arguments& arguments) {
  return {.device = arguments.get("--device"),
          .overrides = read_settings(arguments.all("--set"), "--set")};
}

core::ExecutorOptions read_measuring_options(const Arguments& arguments) {
  const auto time = [&](const std::string& name) -> std::optional<core::Seconds> {
    if (!arguments.has(name)) return std::nullopt;
    return core::parse_duration(arguments.get(name), {name});
  };
  core::ExecutorOptions options = read_problem_options(arguments);
  options.timeout = time("--timeout").value_or(options.timeout);
  options.compile_timeout = time("--compile-timeout");
  return options;
}

std::optional<std::uint32_t> read_samples(const Arguments& arguments) {
  if (!arguments.has("--samples")) return std::nullopt;
  return static_cast<std::uint32_t>(read_integer(arguments, "--samples", 1, core::most_samples));
}

core::Settings read_settings(const std::vector<std::string>& words, const std::string& place) {
  core::Settings settings;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos || equals == 0) {
      throw InputError({place}, format("'{}' is not a setting", word),
                       "write name=value, with no blanks");
    }
    const std::string name(core::trim(std::string_view(word).substr(0, equals)));
    if (std::ranges::count(settings, name, &core::Setting::name) > 0) {
      throw InputError({place}, format("'{}' is set twice", name), "give it one value");
    }
    settings.push_back({name, core::parse_value(word.substr(equals + 1)), {place}});
  }
  return settings;
}

std::int64_t read_integer(const Arguments& arguments, const std::string& name, std::int64_t least,
                          std::int64_t most) {
  const Value value = core::parse_value(arguments.get(name));
  const auto* number = std::get_if<std::int64_t>(&value);
  if (number != nullptr && *number >= least && *number <= most) return *number;
  throw InputError(
      {name}, format("'{}' is not a whole number from {} to {}", arguments.get(name), least, most),
      "give one in that range, or leave the option out");
}

}  // namespace trimtab::cli
