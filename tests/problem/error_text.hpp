#pragma once

#include <functional>
#include <string>

#include "base/error.hpp"

namespace trimtab::core {

// The text of the InputError that `action` throws.
inline std::string error_text(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace trimtab::core
