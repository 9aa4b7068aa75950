#pragma once

#include <string>
#include <string_view>

namespace trimtab::core {

// One quick pass that throws for what toml++ must not be given: it recurses without bound on
// dotted keys, takes quadratic time in the number of tables that they open, is slow to build a
// huge array, and in version 3.3 reaches __builtin_unreachable on a letter such as U+00E9 outside
// a string. Other faults of syntax are left to it.
void check_toml_limits(std::string_view text, const std::string& file);

}  // namespace trimtab::core
