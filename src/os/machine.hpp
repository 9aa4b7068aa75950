#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace trimtab::core {

// Those that this process may run on.
[[nodiscard]] std::size_t core_count();
[[nodiscard]] std::uint64_t memory_size();
// Of the last level, in bytes; 0 where the system does not say.
[[nodiscard]] std::uint64_t cache_size();
[[nodiscard]] std::string processor_name();
// Its instruction-set extensions, which decide what -march=native means.
[[nodiscard]] std::string processor_features();
[[nodiscard]] std::string host_name();
// "Linux 6.1.0 x86_64".
[[nodiscard]] std::string system_name();

}  // namespace trimtab::core
