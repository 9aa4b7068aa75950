#include "backends/cpp/backend.hpp"

#include "backends/cpp/host_device.hpp"
#include "measure/entry_point.hpp"
#include "measure/host.hpp"
#include "measure/host_compiler.hpp"

namespace trimtab::core {
namespace {

// Macros are given with -D, so that further sources among the flags see them too.
std::string library_source(const BuildJob& job) {
  return parameter_lines({.declarations = job.declarations}) + included_source(job) +
         entry_function(job);
}

// Gives a shared library for HostFunction.
Built compile(const BuildJob& job) {
  // -Bsymbolic keeps a function called `select` or `index` from resolving to the C library's.
  HostBuild build{
      .extension = job.language == Language::c ? ".c" : ".cpp",
      .text = library_source(job),
      .options = {"-O3", "-fPIC", "-shared", "-pthread", "-Wl,-Bsymbolic", "-iquote", "."}};
  for (const std::string& macro : job.macros) build.options.push_back("-D" + macro);
  return compile_on_host(job, build).built;
}

}  // namespace

const Backend& cpp_backend() {
  static const Backend backend{
      .pace = {.first_run_excess = Milliseconds(100), .free_time = Milliseconds(10)},
      .default_compiler = usual_compiler,
      .probe_compiler = probe_host_compiler,
      .own_source = library_source,
      .compile = compile,
      .list_devices = [] { return std::vector{describe_host()}; },
      .open_device = [](std::size_t) { return open_host(); }};
  return backend;
}

}  // namespace trimtab::core
