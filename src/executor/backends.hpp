#pragma once

#include "measure/backend.hpp"

namespace trimtab::core {

[[nodiscard]] const Backend& backend_for(Language language);

}  // namespace trimtab::core
