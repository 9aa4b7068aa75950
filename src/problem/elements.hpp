#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "base/error.hpp"
#include "problem/element_type.hpp"

// Putting numbers into buffers, for fills and array files alike.
namespace trimtab::core {

// Whether `number` converts to Element with no more harm than a float's rounding.
template <class Element, class Number>
[[nodiscard]] bool fits(Number number) {
  using Limits = std::numeric_limits<Element>;
  if constexpr (std::is_integral_v<Number>) {
    if constexpr (std::is_integral_v<Element>) return std::in_range<Element>(number);
    return true;
  } else if constexpr (std::is_integral_v<Element>) {
    // The largest 64-bit integers round up as floats, so the bound is the power of two above.
    return number == std::trunc(number) && number >= static_cast<Number>(Limits::min()) &&
           number < std::ldexp(Number{1}, Limits::digits);
  } else {
    return !std::isfinite(number) || std::isfinite(static_cast<Element>(number));
  }
}

// The bytes need not be aligned.
template <class Element>
void store_element(std::span<std::byte> bytes, std::size_t index, Element element) {
  std::memcpy(bytes.data() + index * sizeof element, &element, sizeof element);
}

// For a number that does not fit. `subject` is such as "the fill of 'a' at index 3".
[[noreturn]] void throw_misfit(const Location& where, const std::string& subject,
                               const std::string& number, ElementType type);

}  // namespace trimtab::core
