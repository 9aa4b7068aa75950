#include "executor/executor.hpp"

#include "executor/function_executor.hpp"
#include "executor/kernel_executor.hpp"

namespace trimtab::core {

Seconds ExecutorOptions::compile_limit() const {
  return compile_timeout.value_or(patient(timeout));
}

std::unique_ptr<Executor> open_executor(Problem problem, const ExecutorOptions& options,
                                        const StopFlag& stop) {
  check_problem(problem, options.overrides);
  if (std::holds_alternative<KernelTarget>(problem.target)) {
    return std::make_unique<KernelExecutor>(std::move(problem), options, stop);
  }
  if (std::holds_alternative<FunctionTarget>(problem.target)) {
    return open_function_executor(std::move(problem), options, stop);
  }
  if (const auto* none = std::get_if<NoTarget>(&problem.target); none && none->refusal) {
    throw InputError(*none->refusal);
  }
  throw InputError({problem.file}, "the problem has nothing to run",
                   problem.file.empty() ? "give it a function" : "add a [kernel] table");
}

}  // namespace trimtab::core
