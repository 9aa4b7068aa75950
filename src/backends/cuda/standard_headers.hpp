#pragma once

#include "os/files.hpp"

namespace trimtab::core {

// A folder of stand-ins for the host's headers that kernels written for nvcc often include. NVRTC
// has none, and cannot read the host's. It is made in $TMPDIR, which must be this process's own.
[[nodiscard]] Path standard_headers();

}  // namespace trimtab::core
