#pragma once

#include "backends/opencl/api.hpp"
#include "measure/plan.hpp"

namespace trimtab::core::opencl {

struct FoundDevice {
  Platform* platform = nullptr;
  Device* device = nullptr;
  DeviceInfo info;

  // It is never released: a worker makes one, and ends without cleaning up.
  [[nodiscard]] Context* make_context() const;
};

// Those of every platform, CPUs last. Throws InputError if there is none.
[[nodiscard]] const std::vector<FoundDevice>& found_devices();

}  // namespace trimtab::core::opencl
