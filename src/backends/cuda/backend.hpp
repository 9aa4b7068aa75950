#pragma once

#include "measure/backend.hpp"

namespace trimtab::core {

// CUDA, compiled by NVRTC and run through the driver API.
[[nodiscard]] const Backend& cuda_backend();

}  // namespace trimtab::core
