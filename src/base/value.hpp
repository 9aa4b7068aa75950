#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trimtab/value.hpp"

namespace trimtab::core {

struct NamedValue {
  std::string name;
  Value value;

  bool operator==(const NamedValue&) const = default;
};
using NamedValues = std::vector<NamedValue>;

// true, 4, 0.1, 1.0, 1e-09 or the text itself. Numbers keep their type and read back exactly.
[[nodiscard]] std::string to_text(const Value& value);
// "a=1 b=2".
[[nodiscard]] std::string to_text(const NamedValues& values);
// A word from a command line: a boolean or a number if it looks like one, and otherwise text.
[[nodiscard]] Value parse_value(std::string_view word);
// Empty for text. A boolean is 0 or 1.
[[nodiscard]] std::optional<double> to_number(const Value& value);

}  // namespace trimtab::core
