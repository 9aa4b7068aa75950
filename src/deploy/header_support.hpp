#pragma once

#include <string_view>

// The parts of a generated header that are the same in all.
namespace trimtab::core {

[[nodiscard]] std::string_view search_support();
// Python's arithmetic, for constraints. It must agree with src/expr, or give a fault.
[[nodiscard]] std::string_view arithmetic_support();

}  // namespace trimtab::core
