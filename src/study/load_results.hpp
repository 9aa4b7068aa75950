#pragma once

#include "formats/load_options.hpp"
#include "os/files.hpp"
#include "results/results.hpp"

namespace trimtab::core {

// Reads a store, a Kernel Tuner cache, a T4 file, KTT's JSON or a CSV table, gzipped or not. They
// are told apart by their contents.
[[nodiscard]] Results load_results(const Path& file, const LoadOptions& options = {});

// Whether a file that exists may be a store, gzipped, damaged or just begun.
[[nodiscard]] bool is_store(const Path& file);

}  // namespace trimtab::core
