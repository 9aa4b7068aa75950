#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace trimtab::core {

// "a, b, c" or "none": the same text whatever order the items were declared in.
template <class Items>
std::string sorted_names(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  std::ranges::sort(names);
  return names.empty() ? "none" : join(names, ", ");
}

}  // namespace trimtab::core
