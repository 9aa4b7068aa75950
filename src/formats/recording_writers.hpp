#pragma once

#include <string>

#include "results/results.hpp"

namespace trimtab::core {

// The text of a file in another tuner's format (docs/formats.md). Each holds one context.
[[nodiscard]] std::string write_t4(const Tuning& tuning);
// Throws an InputError at `where` for names or values that a cache cannot tell apart.
[[nodiscard]] std::string write_kernel_tuner(const Tuning& tuning, const Location& where);

}  // namespace trimtab::core
