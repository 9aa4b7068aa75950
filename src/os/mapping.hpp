#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "os/files.hpp"

namespace trimtab::core {

struct Unmap {
  std::size_t size = 0;
  void operator()(std::byte* start) const noexcept;
};
// Owns what mmap gave.
using Mapping = std::unique_ptr<std::byte, Unmap>;

// The digest of a file of any size; "missing" if it cannot be read.
[[nodiscard]] std::string digest_file(const Path& path);

}  // namespace trimtab::core
