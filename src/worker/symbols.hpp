#pragma once

#include <vector>

#include "os/symbol.hpp"

namespace trimtab::core {

// One for each address, with functions' names as the linker has them. It is in the worker because
// libdw's archive can go only into a program.
[[nodiscard]] std::vector<Symbol> read_symbols(const std::vector<CodeAddress>& addresses);

}  // namespace trimtab::core
