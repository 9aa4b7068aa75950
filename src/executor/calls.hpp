#pragma once

#include "measure/plan.hpp"

namespace trimtab::core {

enum class Purpose : std::uint8_t { kernel, reference, verifier, setup };

// A kernel's calls, with values for their expressions. The problem must outlive it.
class Calls {
 public:
  Calls(const KernelTarget& target, const Kernel& kernel, Purpose purpose)
      : target_(target), kernel_(kernel), purpose_(purpose) {}

  // These throw InputError if an expression fails in this scope.
  [[nodiscard]] std::vector<EntryPoint> entry_points(const Scope& scope) const;
  [[nodiscard]] std::vector<Step> steps(const Scope& scope) const;
  [[nodiscard]] Operand operand(const Passed& passed, const Scope& scope) const;

 private:
  [[nodiscard]] Memory memory_of(const Argument& argument) const;

  const KernelTarget& target_;
  const Kernel& kernel_;
  Purpose purpose_;
};

}  // namespace trimtab::core
