#include "backends/cpp/backend.hpp"

#include "backends/cpp/compiler.hpp"
#include "backends/cpp/entry_point.hpp"
#include "backends/cpp/host_device.hpp"

namespace trimtab::core {

const Backend& cpp_backend() {
  static const Backend backend{
      .name = "cpp",
      .runs_on_host = true,
      .pace = {.first_run_excess = Milliseconds(100), .free_time = Milliseconds(10)},
      .probe_compiler = probe_host_compiler,
      .own_source = entry_point_source,
      .compile = compile_for_host,
      .list_devices = [] { return std::vector{describe_host()}; },
      .open_device = [](std::size_t) { return open_host(); },
      .refuse = [](const Launch&, const DeviceLimits&) { return std::optional<Failure>(); }};
  return backend;
}

}  // namespace trimtab::core
