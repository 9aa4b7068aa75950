#pragma once

#include <cstdint>
#include <string_view>

namespace trimtab {

/// How a trial ended. Only `ok` can win.
enum class Outcome : std::uint8_t {
  ok,
  compile_failed,  ///< the compiler refused the variant, or did not finish
  launch_failed,   ///< it could not be started, as when it passes a limit of the device
  crashed,
  timed_out,
  wrong_result,
  out_of_bounds,
  failed,  ///< for a cause that is not known
};

/// The enumerator's name, as JSON output has it.
[[nodiscard]] std::string_view to_string(Outcome outcome);

}  // namespace trimtab
