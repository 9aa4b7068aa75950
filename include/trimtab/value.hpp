#pragma once

#include <cstdint>
#include <string>
#include <variant>

namespace trimtab {

/// The value of a parameter or a constant.
using Value = std::variant<bool, std::int64_t, double, std::string>;

}  // namespace trimtab
