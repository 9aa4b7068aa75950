#pragma once

#include "executor/build_pool.hpp"
#include "executor/compilers.hpp"
#include "executor/executor.hpp"

namespace trimtab::core {

// How one function of a problem, the kernel or its reference, is built and launched in any
// configuration. The instance must outlive it.
class Recipe {
 public:
  // Finds its compilers and reads its sources. Throws if one is missing, or lacks the function.
  Recipe(const Instance& instance, const Kernel& kernel, bool is_verifier, std::string architecture,
         Compilers& compilers);

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }

  // These throw InputError if an expression fails in this scope. The launch lacks its binary.
  [[nodiscard]] BuildOrder order(const Scope& scope) const;
  [[nodiscard]] Launch launch(const Scope& scope, const BuildOrder& order) const;
  // For the back end's own code.
  [[nodiscard]] BuildOrder support_order() const;

  // Each name starts with `owner`, such as "the reference's ".
  void add_ingredients(Ingredients& ingredients, const std::string& owner) const;
  // For a reference kernel: what the default configuration puts into it, other than its launch.
  void add_default_ingredient(Ingredients& ingredients) const;
  void add_tools(NamedValues& tools) const;
  // For each parameter that cannot change what runs.
  [[nodiscard]] std::vector<std::string> idle_parameter_warnings() const;

 private:
  [[nodiscard]] std::vector<std::string> compiler_in(const Scope& scope) const;
  void find_compilers(Compilers& compilers);
  [[nodiscard]] SourceSearch source_search() const;
  void require_function() const;
  [[nodiscard]] BuildOrder keyed(BuildJob job, const std::string& sources_digest) const;

  const Instance& instance_;
  const Kernel& kernel_;
  const std::vector<Argument>& arguments_;
  bool is_verifier_;
  std::string architecture_;
  std::map<std::vector<std::string>, CompilerInfo> compilers_;
  std::shared_ptr<const Sources> sources_;
  std::string sources_digest_;
  std::vector<std::string> seen_parameters_;
};

}  // namespace trimtab::core
