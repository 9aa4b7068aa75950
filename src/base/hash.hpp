#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace trimtab::core {

// XXH3, whose values are fixed across versions and machines; stores depend on that.
[[nodiscard]] std::uint64_t hash64(std::string_view bytes);
// 128 bits, as 32 hexadecimal digits.
[[nodiscard]] std::string digest(std::string_view bytes);
// Tells {"ab", "c"} from {"a", "bc"}.
[[nodiscard]] std::string digest_parts(std::span<const std::string> parts);

}  // namespace trimtab::core
