#pragma once

#include "deploy/catalogue.hpp"

namespace trimtab::core {

// At most `count` configurations such that the worst loss, each site taking the best of them, is
// the least possible. Throws if no such set has a result at every site, or past a limit.
[[nodiscard]] std::vector<std::size_t> best_cover(const Catalogue& catalogue, std::size_t count);

}  // namespace trimtab::core
