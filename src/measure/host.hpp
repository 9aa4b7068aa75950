#pragma once

#include "measure/plan.hpp"

namespace trimtab::core {

[[nodiscard]] DeviceInfo describe_host();

// Reads enough memory to push everything else out of the shared cache, and of this core's own.
void flush_host_cache();

// The host, its system and its processor, for people.
[[nodiscard]] NamedValues describe_machine();

}  // namespace trimtab::core
