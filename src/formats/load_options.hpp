#pragma once

#include <string>
#include <vector>

namespace trimtab::core {

struct LoadOptions {
  std::string objectives;            // the text of --objective; empty for the default
  std::vector<std::string> factors;  // the columns of a table that are its parameters
  // As for a prior: only a table takes the objectives, and only if it has their columns.
  bool may_lack_objectives = false;
  // More responses of a table, where it has such columns and they are not among the factors.
  std::vector<std::string> measured;
  // Results that name their own parameters ignore `factors`, and do not refuse them.
  bool may_name_own_parameters = false;
};

}  // namespace trimtab::core
