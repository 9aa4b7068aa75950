#include "os/machine.hpp"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <optional>
#include <thread>

#include <algorithm>
#include "base/text.hpp"
#include "os/files.hpp"

namespace trimtab::core {
namespace {

utsname system_names() {
  utsname names{};
  uname(&names);
  return names;
}

std::optional<std::string> processor_field(std::string_view key) {
  constexpr std::size_t first_processor = 8192;
  static const auto lines =
      split(try_read_file("/proc/cpuinfo", first_processor).value_or(""), '\n');
  for (const std::string_view line : lines) {
    const std::size_t colon = line.find(':');
    if (colon != std::string_view::npos && trim(line.substr(0, colon)) == key) {
      return std::string(trim(line.substr(colon + 1)));
    }
  }
  return std::nullopt;
}

}  // namespace

std::size_t core_count() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::thread::hardware_concurrency();  // more processors than a cpu_set_t holds
}

std::uint64_t memory_size() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

std::uint64_t cache_size() {
  return std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
}

std::string processor_name() {
  if (auto name = processor_field("model name")) return *name;  // x86
  if (auto name = processor_field("cpu")) return *name;         // POWER
  const std::string architecture = system_names().machine;
  if (const auto part = processor_field("CPU part")) return architecture + " part " + *part;  // Arm
  return architecture + " processor";
}

std::string processor_features() {
  return processor_field("flags").value_or(processor_field("Features").value_or(""));
}

std::string host_name() { return system_names().nodename; }

std::string system_name() {
  const utsname names = system_names();
  return std::string(names.sysname) + " " + names.release + " " + names.machine;
}

}  // namespace trimtab::core
