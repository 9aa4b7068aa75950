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
  // Noise only slows a pair of passes, so the fastest of each kind are compared.
  constexpr int tries = 25;
  std::array<std::uint64_t, 2> least = {~std::uint64_t{0}, ~std::uint64_t{0}};
  for (int i = 0; i < 2 * tries; ++i) {
    const std::uint64_t start = now();
    pass(i % 2 == 1, low);
    pass(false, low);
    least[i % 2] = std::min(least[i % 2], now() - start);
  }
  table().switch_nanoseconds += std::max(least[0], least[1]) - least[0];
}

}  // namespace trimtab::regions
