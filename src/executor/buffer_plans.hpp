#pragma once

#include "measure/plan.hpp"

namespace trimtab::core {

// A held argument in one configuration, with no memory. Throws InputError if it cannot be had.
[[nodiscard]] BufferPlan plan_buffer(const KernelTarget& target, const Argument& argument,
                                     const Scope& scope);

// An answer is no finer than its type, so this widens the plan's tolerances to that type's.
void allow_for_answer(BufferPlan& plan, ElementType answer, const KernelTarget& target,
                      const Argument& argument, const Scope& scope);

// Equal for plans that a device would treat alike, given the same contents.
[[nodiscard]] std::string plan_key(const BufferPlan& plan);

}  // namespace trimtab::core
