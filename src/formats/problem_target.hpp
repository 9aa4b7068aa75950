#pragma once

#include <optional>
#include <vector>

#include "formats/toml_field.hpp"
#include "problem/kernel.hpp"

// The readers of a problem file's [kernel] and [reference].
namespace trimtab::core {

[[nodiscard]] NamedFile read_path(const Field& field);

// `arguments` of [kernel].
[[nodiscard]] std::vector<Argument> read_arguments(const Field& kernel);

// The keys that [kernel] and [reference] share, all but `arguments`. `name` is the field that names
// the function. Without a source of its own, the table takes that of `fallback`, if there is one.
[[nodiscard]] Kernel read_kernel(const Field& table, const Field& name, const Kernel* fallback);

// Every one of `count` arguments, in order.
[[nodiscard]] std::vector<Passed> pass_all(std::size_t count);

// Adds the reference and the tolerances to a target that has its kernel and arguments.
void read_reference(const Field& table, KernelTarget& target);

}  // namespace trimtab::core
