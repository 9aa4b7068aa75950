#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "trimtab/error.hpp"

namespace trimtab::core {

// A place in the user's input. `file` may also be a flag, such as "--budget"; line 0 is none.
struct Location {
  std::string file;
  std::size_t line = 0;
};

// Reads "file:line: error: cause\n  fix: fix", less the parts that are empty.
class InputError : public Error {
 public:
  InputError(Location where, std::string cause, std::string fix = {});

  [[nodiscard]] const Location& where() const { return where_; }
  [[nodiscard]] const std::string& cause() const { return cause_; }
  [[nodiscard]] const std::string& fix() const { return fix_; }

 private:
  Location where_;
  std::string cause_;
  std::string fix_;
};

// The fix for a name that is not among `known`: "did you mean 'x'?", or else "use one of: ...".
[[nodiscard]] std::string suggest(std::string_view name, std::span<const std::string> known);

}  // namespace trimtab::core
