#pragma once

// Turns a kernel with typed arguments into something that the driver can call.

#include <utility>

#include "interface.hpp"

namespace cuda_on_cpu {

template <class... Arguments>
constexpr size_t sizes_of[] = {sizeof(Arguments)..., 0};

template <class Kernel, class... Arguments>
void call(const void* kernel, void* const* arguments) {
  [&]<size_t... i>(std::index_sequence<i...>) {
    (*(Kernel*)kernel)(*static_cast<Arguments*>(arguments[i])...);
  }(std::index_sequence_for<Arguments...>());
}

template <class... Arguments>
Entry entry(const char* name, void (*kernel)(Arguments...), bool is_logged) {
  return {name,
          (const void*)kernel,
          0,
          call<void(Arguments...), Arguments...>,
          sizes_of<Arguments...>,
          is_logged};
}

template <class Variable>
  requires(!std::is_function_v<Variable>)
Entry entry(const char* name, Variable* variable, bool) {
  return {name, (const void*)variable, sizeof(Variable), nullptr, nullptr, false};
}

// `kernel` captures nothing, or else a pointer to a kernel, so its bytes are a copy of it.
template <class Kernel>
auto chevrons(Kernel kernel, dim3 grid, dim3 block, size_t shared_memory = 0,
              CUstream_st* stream = nullptr) {
  return [=]<class... Arguments>(Arguments... arguments) {
    void* const pointers[] = {(void*)&kernel, (void*)&arguments...};
    const Call call_first = [](const void*, void* const* all) {
      call<Kernel, Arguments...>(all[0], all + 1);
    };
    launch_from_host({grid, block, shared_memory, stream}, call_first, pointers,
                     sizes_of<Kernel, Arguments...>);
  };
}

}  // namespace cuda_on_cpu
