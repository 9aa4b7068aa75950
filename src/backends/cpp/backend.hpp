#pragma once

#include "measure/backend.hpp"

namespace trimtab::core {

// C and C++ on the host's processor.
[[nodiscard]] const Backend& cpp_backend();

}  // namespace trimtab::core
