#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace trimtab::core {

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

// C or C++ as the preprocessor sees it: continued lines joined, and comments gone.
[[nodiscard]] std::string without_comments(std::string_view text);

// Those inside string literals are visited too, since _Pragma and asm may use them.
void for_each_identifier(std::string_view text, const std::function<void(std::string_view)>& visit);

// Visits `#  name rest` as ("name", "rest").
void for_each_directive(std::string_view text,
                        const std::function<void(std::string_view, std::string_view)>& visit);

}  // namespace trimtab::core
