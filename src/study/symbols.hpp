#pragma once

#include <cstdint>
#include <string>
#include <vector>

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

// One for each address, through addr2line.
[[nodiscard]] std::vector<Symbol> look_up_symbols(const std::vector<CodeAddress>& addresses);

// "step" for "void graph::step<int>(int) [clone ._omp_fn.0]".
[[nodiscard]] std::string plain_function_name(std::string_view demangled);

// Kokkos labels a loop that has no label with its functor's type.
[[nodiscard]] bool is_mangled_type(const std::string& label);
// The function that holds a lambda, or else the type's own name.
[[nodiscard]] std::string function_of_type(const std::string& mangled);

}  // namespace trimtab::core
