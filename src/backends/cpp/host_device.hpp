#pragma once

#include "measure/backend.hpp"

namespace trimtab::core {

// It loads one variant in its life: libraries, their threads and their floating-point modes
// cannot be taken out of a process again.
[[nodiscard]] std::unique_ptr<Device> open_host();

}  // namespace trimtab::core
