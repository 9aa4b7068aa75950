#pragma once

#include <cstddef>
#include <cstdint>

namespace trimtab::core {

// The word that fills a buffer's guard bands. Read as a half, a float or a double, it is an
// ordinary number, so that a stray `x[n] *= x[n]` changes it, as it would not change a NaN. It
// differs between buffers, so that a stray `y[n] = x[n]` changes it too.
[[nodiscard]] constexpr std::uint32_t guard_word(std::size_t buffer) {
  const auto salt = static_cast<std::uint32_t>((0x43 + (buffer * 5)) & 0xff);
  return 0x41000000U | (salt * 0x010101U);
}

// A write-only output starts as bytes of this: NaN for floats. Integers have no such value, so
// where there are expected values they start as their complement.
inline constexpr std::uint8_t poison_byte = 0xff;

}  // namespace trimtab::core
