#pragma once

#include "measure/plan.hpp"

namespace trimtab::core {

// Its path, or just "nvcc" if no toolkit has it.
[[nodiscard]] std::string find_nvcc();

[[nodiscard]] CompilerInfo probe_nvcc(const BuildJob& job);

[[nodiscard]] std::string nvcc_main_file(const BuildJob& job);

// Gives a shared library for HostFunction.
[[nodiscard]] Built compile_with_nvcc(const BuildJob& job);

}  // namespace trimtab::core
