#pragma once

#include "measure/backend.hpp"

namespace trimtab::core {

// OpenCL, compiled by the device's own driver.
[[nodiscard]] const Backend& opencl_backend();

}  // namespace trimtab::core
