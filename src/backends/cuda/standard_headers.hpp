#pragma once

#include <map>
#include <string>

namespace trimtab::core {

// By name, stand-ins for the host's headers that kernels written for nvcc often include. NVRTC has
// none, and cannot read the host's.
[[nodiscard]] std::map<std::string, std::string> standard_headers();

}  // namespace trimtab::core
