#pragma once

#include "measure/backend.hpp"

namespace trimtab::core {

[[nodiscard]] std::vector<DeviceInfo> list_gpus();
[[nodiscard]] std::unique_ptr<Device> open_gpu(std::size_t index);

}  // namespace trimtab::core
