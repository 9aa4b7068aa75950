#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "formats/toml_field.hpp"
#include "problem/command.hpp"

// The readers of the tables of a problem file that say what to run.
namespace trimtab::core {

[[nodiscard]] NamedFile read_path(const Field& field);
[[nodiscard]] std::vector<EnvironmentVariable> read_environment(const Field& table);
// One to three expressions.
[[nodiscard]] std::vector<Expression> read_extents(const Field& field);
// `rtol` and `atol` of an argument or of [reference].
[[nodiscard]] Tolerances read_tolerances(const Field& table);

// `arguments` of [kernel].
[[nodiscard]] std::vector<Argument> read_arguments(const Field& kernel, Language language);

// Finds the kernel's arguments by name.
class ArgumentIndex {
 public:
  explicit ArgumentIndex(const std::vector<Argument>& arguments);
  // Throws at `field` for a name that is not there.
  [[nodiscard]] std::size_t position(const std::string& name, const Field& field) const;

 private:
  std::unordered_map<std::string, std::size_t> positions_;
  std::vector<std::string> names_;
};

// [kernel], with its arguments.
[[nodiscard]] KernelTarget read_kernel_target(const Field& table);

// [reference] or [setup], whose source is by default the kernel's. `name_key` names the function.
[[nodiscard]] Kernel read_companion(const Field& table, std::string_view name_key,
                                    const KernelTarget& target);

// What a kernel in `language` is passed when it does not say: in order, all that it can take.
[[nodiscard]] std::vector<Passed> pass_all(const std::vector<Argument>& arguments,
                                           Language language);

// These add to a target that has its kernel and arguments.
void read_reference(const Field& table, KernelTarget& target);
void read_setup(const std::optional<Field>& table, KernelTarget& target);

[[nodiscard]] CommandTarget read_command(const Field& table);

}  // namespace trimtab::core
