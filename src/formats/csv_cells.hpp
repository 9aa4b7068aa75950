#pragma once

#include <optional>
#include <string_view>

#include "base/value.hpp"

// What the text of one cell means.

namespace trimtab::core {

enum class DecimalMark : char { point = '.', comma = ',' };

// An integer or a finite double. Thousands may be set apart by the other mark, a blank or '.
[[nodiscard]] std::optional<Value> cell_number(std::string_view cell, DecimalMark mark);
// With either mark.
[[nodiscard]] bool is_number(std::string_view cell);
// A number, true or false in any letter case, or else the text.
[[nodiscard]] Value cell_value(std::string_view cell, DecimalMark mark);

// Empty, NA, NaN and the like.
[[nodiscard]] bool is_missing(std::string_view cell);
// RuntimeFailedConfig, timeout and the like.
[[nodiscard]] bool is_failure_word(std::string_view cell);

// Less the blanks around it, among them no-break spaces.
[[nodiscard]] std::string_view unpadded(std::string_view cell);
// In quotes and cut short, for a message.
[[nodiscard]] std::string shown(std::string_view cell);

}  // namespace trimtab::core
