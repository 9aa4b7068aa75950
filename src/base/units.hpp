#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace trimtab::core {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Milliseconds = std::chrono::duration<double, std::milli>;

// The time `wait` from now, which may be endless.
[[nodiscard]] Clock::time_point after(Seconds wait);

// For poll: rounded up, and at most an hour.
[[nodiscard]] int milliseconds_until(Clock::time_point deadline);

// "500ms", "2s", "10min" or "1.5h"; a bare number is seconds. It must be above zero.
[[nodiscard]] Seconds parse_duration(std::string_view text, const Location& where);
// "800K", "500MB" or "2GiB", all in powers of 1,024; a bare number is bytes.
[[nodiscard]] std::uint64_t parse_bytes(std::string_view text, const Location& where);

// Four significant digits, in the unit that suits: "538.2 us", "2 s".
[[nodiscard]] std::string duration_text(Seconds duration);
[[nodiscard]] std::string bytes_text(std::uint64_t bytes);

}  // namespace trimtab::core
