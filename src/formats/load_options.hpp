#pragma once

#include <string>
#include <vector>

namespace trimtab::core {

struct LoadOptions {
  std::string objectives;            // the text of --objective; empty for the default
  std::vector<std::string> factors;  // the columns of a table that are its parameters
};

}  // namespace trimtab::core
