#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/toml_field.hpp"

// Which key belongs in which table of a problem file.
namespace trimtab::core {

// The tables whose keys are fixed.
enum class Section : std::uint8_t {
  top,
  kernel,
  reference,
  setup,
  call,
  argument,
  fill,
  texture,
  command
};

// Throws unless `table` is a table with only the keys of `section`.
void check_keys(const Field& table, Section section);

// The entries of a table whose keys are the user's own names; none if it is absent. Throws for an
// entry that is evidently another table's key, typed under the wrong header.
[[nodiscard]] std::vector<Field> named_entries(const Field& parent, std::string_view key);

// Throws if `table` lacks the key. `example` is a value for it, as TOML.
[[nodiscard]] Field required(const Field& table, std::string_view key, std::string_view example);

}  // namespace trimtab::core
