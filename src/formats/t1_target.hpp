#pragma once

#include "formats/toml_field.hpp"
#include "problem/kernel.hpp"
#include "space/parameter.hpp"

// Reading T1's KernelSpecification.
namespace trimtab::core::t1 {

// What the expressions of a kernel may name.
class KernelNames {
 public:
  KernelNames(const Field& specification, std::span<const Parameter> parameters);

  // Null if there is none of that name.
  [[nodiscard]] const Parameter* parameter(std::string_view name) const;
  // Empty if the file has none.
  [[nodiscard]] const std::vector<Expression>& problem_size() const { return problem_size_; }

  // With values in place of ProblemSize, of a parameter that stands for its whole list as in
  // max(tile), and of a block size that is not declared.
  [[nodiscard]] Expression expression(const Field& field, const std::string& role) const;

 private:
  std::span<const Parameter> parameters_;
  std::vector<Expression> problem_size_;
};

[[nodiscard]] KernelTarget read_target(const Field& specification, const Path& folder,
                                       std::span<const Parameter> parameters);

// Sets the target's arguments, its reference and its tolerances.
// Gives those that the kernel is passed.
[[nodiscard]] std::vector<Passed> read_arguments(const Field& specification,
                                                 const KernelNames& names, KernelTarget& target);

}  // namespace trimtab::core::t1
