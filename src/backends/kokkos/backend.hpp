#pragma once

#include "measure/backend.hpp"

namespace trimtab::core {

// C++ against the Kokkos that the user has installed.
[[nodiscard]] const Backend& kokkos_backend();

}  // namespace trimtab::core
