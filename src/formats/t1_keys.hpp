#pragma once

#include <string_view>
#include <vector>

#include "formats/toml_field.hpp"

// Finding keys in T1's objects, and refusing those that we do not follow.
namespace trimtab::core::t1 {

// Throws unless `object` is one, and each key is among `known`, which has blanks between. A remark
// passes too, as does an empty array or object, which asks for nothing.
void require_known_keys(const Field& object, std::string_view known);

// `example` is a value for the key, as JSON.
[[nodiscard]] Field needed(const Field& object, std::string_view key, std::string_view example);

// None if the key is absent.
[[nodiscard]] std::vector<Field> items_of(const Field& object, std::string_view key);

// The position of the field's text among `words`, in any letter case. Any other is refused as a
// feature that we lack.
std::size_t supported(const Field& field, std::string_view words);

[[noreturn]] void refuse_feature(const Field& field, const std::string& fix);

// Whether the value is true, or a number other than 0.
[[nodiscard]] bool is_on(const Field& field);

}  // namespace trimtab::core::t1
