#pragma once

#include "measure/backend.hpp"

namespace trimtab::core {

// Buffers are checked on the host. A CPU's driver works in that memory itself, moats and all;
// another device's buffers are copied there and back, guard bands too.
[[nodiscard]] std::unique_ptr<Device> open_opencl_device(std::size_t index);

}  // namespace trimtab::core
