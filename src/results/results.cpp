#include "results/results.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace trimtab::core {

NamedValues configuration_of(const Description& description, const Trial& trial) {
  return configuration_at(description.parameters, trial.point);
}

std::string repeat_command(const Description& description, const Trial& trial) {
  std::vector<std::string> words = {"trimtab", "run"};
  if (!description.file.empty()) {
    words.push_back(description.file);
  } else if (std::ranges::count(description.options, "--") == 0) {
    return {};
  }
  for (const auto& [name, value] : configuration_of(description, trial)) {
    words.push_back(name + "=" + to_text(value));
  }
  NamedValues constants = trial.check_size;
  for (const NamedValue& setting : description.overrides) {
    if (std::ranges::count(trial.check_size, setting.name, &NamedValue::name) == 0) {
      constants.push_back(setting);
    }
  }
  for (const auto& [name, value] : constants) {
    words.insert(words.end(), {"--set", name + "=" + to_text(value)});
  }
  words.insert(words.end(), description.options.begin(), description.options.end());
  std::ranges::transform(words, words.begin(), shell_word);
  return join(words, " ");
}

}  // namespace trimtab::core
