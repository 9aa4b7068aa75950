#pragma once

#include <algorithm>
#include <cstdlib>

#include "regions.hpp"

namespace trimtab::regions {

// Once in a process, and only if asked: notes the cost of a switch to the low level and back.
// `pass(is_low, low)` is an empty region.
template <class Pass>
void probe_once(std::atomic<bool>& has_probed, const Pass& pass) {
  if (has_probed.load(std::memory_order_relaxed) || has_probed.exchange(true)) return;
  const char* level = std::getenv(probe_variable);
  if (level == nullptr) return;
  const auto low = static_cast<std::uint32_t>(std::strtoul(level, nullptr, 10));
  std::array<std::int64_t, 15> costs{};
  for (std::int64_t& cost : costs) {
    const std::uint64_t start = now();
    pass(false, low);
    pass(false, low);
    const std::uint64_t middle = now();
    pass(true, low);
    pass(false, low);
    cost = static_cast<std::int64_t>((now() - middle) - (middle - start));
  }
  std::sort(costs.begin(), costs.end());
  table().switch_nanoseconds += std::max<std::int64_t>(costs[costs.size() / 2], 0);
}

}  // namespace trimtab::regions
