#include "problem/problem.hpp"

namespace trimtab::core {

std::vector<std::string> measure_names(const Problem& problem) {
  std::vector<std::string> names = {"time"};
  if (const auto* function = std::get_if<FunctionTarget>(&problem.target)) {
    for (const std::string& name : function->measures) {
      if (name != "time") names.push_back(name);
    }
  }
  return names;
}

}  // namespace trimtab::core
