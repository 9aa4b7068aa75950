#pragma once

#include <cstddef>
#include <cstdint>

namespace trimtab::core {

constexpr std::uint64_t most_expression_steps = 10'000'000;
constexpr std::size_t deepest_expression_nesting = 200;
constexpr std::size_t most_parameter_values = 1'000'000;

}  // namespace trimtab::core
