#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "expr/datum.hpp"
#include "expr/workspace.hpp"

namespace trimtab::core::expr {

using Arguments = std::span<const Datum>;

struct Function {
  static constexpr std::size_t any_number = SIZE_MAX;

  std::string_view name;
  std::size_t fewest_arguments;
  std::size_t most_arguments;
  Datum (*call)(Arguments arguments, Workspace& workspace);
};

// The two halves of the table. To add a function, add a row to one and to docs/expressions.md.
[[nodiscard]] std::span<const Function> number_functions();
[[nodiscard]] std::span<const Function> sequence_functions();

// A Fault for an unknown name, which suggests the nearest.
[[nodiscard]] const Function& find_function(std::string_view name);
void check_argument_count(const Function& function, std::size_t count);

}  // namespace trimtab::core::expr
