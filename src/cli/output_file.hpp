#pragma once

#include <string>
#include <vector>

#include "os/files.hpp"

namespace trimtab::cli {

// Throws if there is no output, if its folder cannot be written, or if it would replace an input, a
// store, source code, a problem or no plain file.
void check_output(const std::string& command, const core::Path& output,
                  const std::vector<std::string>& inputs);

// In one step, and gzipped if the name ends in .gz.
void save(const core::Path& output, std::string_view text);

}  // namespace trimtab::cli
