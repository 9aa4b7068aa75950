#include "executor/executor.hpp"

#include "base/text.hpp"
#include "executor/clocked_executor.hpp"
#include "executor/command_executor.hpp"
#include "executor/function_executor.hpp"
#include "executor/kernel_executor.hpp"
#include "measure/host.hpp"

namespace trimtab::core {
namespace {

std::unique_ptr<Executor> open_target(Problem problem, const ExecutorOptions& options,
                                      std::shared_ptr<Workshop> workshop) {
  if (std::holds_alternative<KernelTarget>(problem.target)) {
    return std::make_unique<KernelExecutor>(std::move(problem), options, std::move(workshop));
  }
  if (std::holds_alternative<CommandTarget>(problem.target)) {
    return open_command_executor(std::move(problem), options, std::move(workshop));
  }
  if (std::holds_alternative<FunctionTarget>(problem.target)) {
    return open_function_executor(std::move(problem), options, std::move(workshop));
  }
  if (const auto* none = std::get_if<NoTarget>(&problem.target); none && none->refusal) {
    throw InputError(*none->refusal);
  }
  throw InputError(
      {problem.file}, "the problem has nothing to run",
      problem.file.empty() ? "give it a function" : "add a [kernel] or a [command] table");
}

}  // namespace

Seconds ExecutorOptions::compile_limit() const {
  return compile_timeout.value_or(patient(timeout));
}

NamedValues Executor::machine() const { return describe_machine(); }

std::optional<Trial> Executor::take_trial(const RuleFor& rule_for, Clock::time_point deadline) {
  const auto point = Clock::now() < deadline ? take_ready(deadline) : std::nullopt;
  if (!point) return std::nullopt;
  return measure(*point, rule_for(*point), {});
}

std::string warning_about(const Parameter& parameter, std::string_view what) {
  const auto& [file, line] = parameter.where;
  return format("{}{}: warning: '{}' {}", file, line > 0 ? format(":{}", line) : "", parameter.name,
                what);
}

std::shared_ptr<Workshop> open_workshop(const Problem& problem, const ExecutorOptions& options,
                                        const StopFlag& stop) {
  return std::make_shared<Workshop>(problem.folder, options, stop);
}

std::unique_ptr<Executor> open_executor(Problem problem, const ExecutorOptions& options,
                                        const std::shared_ptr<Workshop>& workshop) {
  check_problem(problem, options.overrides);
  require_leave_for_clocks(problem, options);
  return with_clocks(open_target(std::move(problem), options, workshop), *workshop);
}

}  // namespace trimtab::core
