#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "os/descriptor.hpp"

namespace trimtab::core {

using Path = std::filesystem::path;

inline constexpr std::size_t whole_file = std::numeric_limits<std::size_t>::max();

// At most `limit` bytes from the start of the file; empty, with errno set, if it cannot be read.
[[nodiscard]] std::optional<std::string> try_read_file(const Path& path,
                                                       std::size_t limit = whole_file);
// The same, but throws an InputError at `where` that names the file and suggests a neighbour.
[[nodiscard]] std::string read_file(const Path& path, const Location& where,
                                    std::size_t limit = whole_file);
// Throws that error unless the file can be read.
void require_file(const Path& path, const Location& where);

// A regular file, or a link to one.
[[nodiscard]] bool is_file(const Path& path);

// These two return false, with errno set, on failure.
[[nodiscard]] bool write_all(int descriptor, std::string_view bytes);
[[nodiscard]] bool write_file(const Path& path, std::string_view bytes);

// A file in memory with these bytes, and a path by which this process or a child can open it.
struct MemoryFile {
  explicit MemoryFile(std::string_view bytes);

  Descriptor descriptor;
  std::string path;
};

// What errno means, such as "No space left on device".
[[nodiscard]] std::string errno_text();
// Throws an InputError that reads "cannot <action>: <errno_text>".
[[noreturn]] void throw_errno(std::string_view action);

// Empty when the variable is unset or empty.
[[nodiscard]] std::optional<std::string> environment_variable(const char* name);

}  // namespace trimtab::core
