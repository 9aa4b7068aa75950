#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "problem/kernel.hpp"

namespace trimtab::core {

// The numbers in a buffer argument, each lane of a vector counting.
// Throws if it is negative, or its bytes pass 2^62.
[[nodiscard]] std::uint64_t element_count(const Argument& argument, const Scope& scope);

// The bytes of a scalar argument; a vector takes a list, or one value for all its lanes.
// Throws if the value does not fit its type.
[[nodiscard]] std::string scalar_bytes(const Argument& argument, const Scope& scope);

// Writes a buffer argument's fill into `bytes`, which are zero and hold exactly its elements.
// The same argument and scope give the same bytes on every machine.
void fill_buffer(const Argument& argument, const Scope& scope, const Path& folder,
                 std::span<std::byte> bytes);

// Throws unless the file can be read, and is no folder, device or pipe.
void require_regular_file(const NamedFile& file, const Path& folder);

// Throws unless the .npy or raw file holds just enough elements, readable as `type`, for `bytes`.
void read_array_file(const NamedFile& file, const Path& folder, ElementType type,
                     std::span<std::byte> bytes);

}  // namespace trimtab::core
