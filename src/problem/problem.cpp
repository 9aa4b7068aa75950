#include "problem/problem.hpp"

#include <algorithm>

namespace trimtab::core {

std::vector<std::string> measure_names(const Problem& problem) {
  std::vector<std::string> names = {"time"};
  const auto add = [&](const std::string& name) {
    const auto uses = std::ranges::count(names, name) +
                      std::ranges::count(problem.constants, name, &Constant::name) +
                      std::ranges::count(problem.parameters, name, &ParameterDefinition::name) +
                      std::ranges::count(problem.metrics, name, &Metric::name);
    if (uses == 0) names.push_back(name);
  };
  if (const auto* function = std::get_if<FunctionTarget>(&problem.target)) {
    std::ranges::for_each(function->measures, add);
  } else if (const auto* command = std::get_if<CommandTarget>(&problem.target)) {
    for (const PrintedValue& value : command->read) add(value.name);
    add(cpu_time_name);
    add(peak_memory_name);
  } else if (const auto* target = std::get_if<KernelTarget>(&problem.target)) {
    if (is_cuda(target->kernel.language)) {
      add(registers_name);
      add(spills_name);
    }
    const auto has_any_precision = [](const Argument& argument) {
      return is_checked_output(argument) && argument.type.varying() != nullptr;
    };
    if (std::ranges::any_of(target->arguments, has_any_precision) &&
        !std::holds_alternative<Verifier>(target->reference)) {
      add(max_error_name);
    }
  }
  return names;
}

}  // namespace trimtab::core
