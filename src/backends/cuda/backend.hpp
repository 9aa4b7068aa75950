#pragma once

#include "measure/backend.hpp"

namespace trimtab::core {

// CUDA, compiled by NVRTC and run through the driver API.
[[nodiscard]] const Backend& cuda_backend();

// A host function, compiled by nvcc, that is handed the same device's buffers.
[[nodiscard]] const Backend& cuda_host_backend();

}  // namespace trimtab::core
