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
  if constexpr (std::is_integral_v<Number> && std::is_integral_v<Element>) {
    return std::in_range<Element>(number);
  } else if constexpr (std::is_integral_v<Element>) {
    using Limits = std::numeric_limits<Element>;
    // The largest 64-bit integers round up as floats, so the bound is the power of two above.
    return number == std::trunc(number) && number >= static_cast<Number>(Limits::min()) &&
           number < std::ldexp(Number{1}, Limits::digits);
  } else {
    return !std::isfinite(number) || std::isfinite(double{static_cast<Element>(number)});
  }
}

// The bytes need not be aligned.
template <class Element>
void store_element(std::span<std::byte> bytes, std::size_t index, Element element) {
  std::memcpy(bytes.data() + index * sizeof element, &element, sizeof element);
}

template <class Element>
[[nodiscard]] Element load_element(std::span<const std::byte> bytes, std::size_t index) {
  Element element;
  std::memcpy(&element, bytes.data() + index * sizeof element, sizeof element);
  return element;
}

// Rounds, and takes what is out of range to the nearest end of it.
void convert_elements(std::span<const std::byte> from, ElementType from_type,
                      std::span<std::byte> to, ElementType to_type);

// For a number that does not fit. `subject` is such as "the fill of 'a' at index 3".
[[noreturn]] void throw_misfit(const Location& where, const std::string& subject,
                               const std::string& number, ElementType type);

}  // namespace trimtab::core
