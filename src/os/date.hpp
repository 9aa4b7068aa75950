#pragma once

#include <string>

namespace trimtab::core {

// In UTC, as "2025-01-31".
[[nodiscard]] std::string today();

}  // namespace trimtab::core
