#pragma once

#include "measure/plan.hpp"

namespace trimtab::core {

[[nodiscard]] CompilerInfo probe_host_compiler(const BuildJob& job);

// Gives a shared library for HostFunction. Works in $TMPDIR, which must be this process's own.
[[nodiscard]] Built compile_for_host(const BuildJob& job);

}  // namespace trimtab::core
