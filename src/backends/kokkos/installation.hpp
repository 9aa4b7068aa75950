#pragma once

#include <string>
#include <vector>

#include "os/files.hpp"

namespace trimtab::core::kokkos {

struct Installation {
  Path include_folder;
  std::vector<std::string> libraries;  // files, in the order in which they are linked
  std::string description;             // "Kokkos 4.6.1 (OpenMP, Serial)"
  // What it was built with, and so what its users must be.
  std::vector<std::string> compile_options;
  std::vector<std::string> link_options;
  std::string compiler;  // empty where any will do
};

// The one under $Kokkos_ROOT, or else under $CMAKE_PREFIX_PATH, /usr/local or /usr.
// Throws InputError if there is none.
[[nodiscard]] const Installation& installation();

}  // namespace trimtab::core::kokkos
