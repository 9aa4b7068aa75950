#pragma once

#include <string>

#include "formats/toml_tree.hpp"

namespace trimtab::core::t1 {

// JSON as the tree that a Field reads, with the line of each value. A key whose value is null is
// left out. Throws an InputError for a file that is unreadable, past a limit or not JSON.
[[nodiscard]] TomlNode read_json(const Path& file);

// The same JSON, laid out for people to read.
[[nodiscard]] std::string indented(const std::string& json);

}  // namespace trimtab::core::t1
