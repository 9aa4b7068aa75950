#pragma once

#include <stdexcept>

namespace trimtab {

/// Bad input, or something missing, so that the work cannot go on. `what()` gives the place, the
/// cause and the fix. A variant that fails is not an error: it is a trial with an outcome.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace trimtab
