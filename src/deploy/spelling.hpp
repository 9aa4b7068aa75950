#pragma once

// Users' names and values, as each generated language must have them.

#include <span>
#include <string>
#include <vector>

#include "base/value.hpp"

namespace trimtab::core {

// Text becomes one line of ASCII that is also safe in a comment of C++, CMake or sh.
[[nodiscard]] std::string cpp_literal(const Value& value);
// "bool", "int", "long long", "double" or "const char*": the first that holds them all.
[[nodiscard]] std::string cpp_type(std::span<const Value> values);
[[nodiscard]] std::string cpp_literal_as(const std::string& type, const Value& value);
[[nodiscard]] bool is_reserved_in_cpp(const std::string& name);

// Distinct identifiers. A name that is one stays; any other gets '_' for each odd character, and
// then more at its end until it is free.
[[nodiscard]] std::vector<std::string> identifiers(
    const std::vector<std::string>& names, bool (*is_reserved)(const std::string&) = nullptr);

[[nodiscard]] std::string cmake_string(std::string_view text);
[[nodiscard]] std::string upper_case(std::string text);

}  // namespace trimtab::core
