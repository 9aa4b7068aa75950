#pragma once

#include <cstdint>
#include <string>

namespace trimtab::core {

struct CodeAddress {
  std::string module;  // a program's or a library's file
  std::uint64_t offset = 0;
};

// What is not known is empty.
struct Symbol {
  std::string function;
  std::string file;
  std::string line;
};

}  // namespace trimtab::core
