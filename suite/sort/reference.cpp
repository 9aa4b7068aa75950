#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

void sort_reference(std::uint32_t* sorted_keys, std::uint32_t* sorted_values,
                    const std::uint32_t* keys, const std::uint32_t* values, int n) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs(n);
  for (int i = 0; i < n; ++i) pairs[i] = {keys[i], values[i]};
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const auto& left, const auto& right) { return left.first < right.first; });
  for (int i = 0; i < n; ++i) {
    sorted_keys[i] = pairs[i].first;
    sorted_values[i] = pairs[i].second;
  }
}
