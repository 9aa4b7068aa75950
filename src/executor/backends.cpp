#include "executor/backends.hpp"

#include "backends/cpp/backend.hpp"
#include "backends/cuda/backend.hpp"
#include "backends/kokkos/backend.hpp"
#include "backends/opencl/backend.hpp"

namespace trimtab::core {

const Backend& backend_for(Language language) {
  switch (language) {
    case Language::cuda:
      return cuda_backend();
    case Language::cuda_host:
      return cuda_host_backend();
    case Language::opencl:
      return opencl_backend();
    case Language::kokkos:
      return kokkos_backend();
    case Language::c:
    case Language::cpp:
      break;
  }
  return cpp_backend();
}

}  // namespace trimtab::core
