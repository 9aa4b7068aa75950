#include "executor/backends.hpp"

#include "backends/cpp/backend.hpp"
#include "backends/cuda/backend.hpp"

namespace trimtab::core {

const Backend& backend_for(Language language) {
  switch (language) {
    case Language::cuda:
      return cuda_backend();
    case Language::c:
    case Language::cpp:
      break;
  }
  return cpp_backend();
}

}  // namespace trimtab::core
