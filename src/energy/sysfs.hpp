#pragma once

#include <cstdint>
#include <vector>

#include "os/files.hpp"

namespace trimtab::core {

// The entries of a folder under /sys, or under $TRIMTAB_SYSFS, whose names start so; in order.
[[nodiscard]] std::vector<Path> sysfs_entries(const Path& folder, std::string_view start);

// Empty if the file cannot be read, or holds something else.
[[nodiscard]] std::string read_attribute(const Path& file);
[[nodiscard]] std::optional<std::int64_t> read_number(const Path& file);

}  // namespace trimtab::core
