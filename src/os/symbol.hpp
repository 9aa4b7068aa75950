#pragma once

#include <cstdint>
#include <string>

namespace trimtab::core {

struct CodeAddress {
  std::string module;  // a program's or a library's file
  std::uint64_t offset = 0;
  bool wants_line = true;  // which is slow to find in a large library
};

// What is not known is empty.
struct Symbol {
  std::string function;
  std::string file;
  std::string line;
};

}  // namespace trimtab::core
