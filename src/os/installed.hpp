#pragma once

#include "os/files.hpp"

namespace trimtab::core {

// A folder that is installed with the program, such as "suite". Throws if it cannot be found.
[[nodiscard]] Path installed_folder(const std::string& name);

}  // namespace trimtab::core
