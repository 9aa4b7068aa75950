#include "analysis/levels.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/text.hpp"

namespace trimtab::core {

bool is_higher_in_a_table(const Value& value, const Value& other) {
  const auto height = [](const Value& level) {
    const std::string word = lower_case(to_text(level));
    return std::tuple(to_number(level), word == "+" || word == "high" || word == "hi", word);
  };
  return height(value) > height(other);
}

std::vector<std::uint32_t> rising_levels(const Description& description, std::size_t parameter) {
  const std::vector<Value>& values = description.parameters[parameter].values;
  std::vector<std::uint32_t> levels(values.size());
  std::iota(levels.begin(), levels.end(), 0U);
  if (std::ranges::all_of(values, [](const Value& value) { return !!to_number(value); })) {
    std::ranges::stable_sort(levels, {}, [&](std::uint32_t i) { return to_number(values[i]); });
  } else if (description.own_units) {
    std::ranges::stable_sort(levels, [&](std::uint32_t lower, std::uint32_t higher) {
      return is_higher_in_a_table(values[higher], values[lower]);
    });
  }
  return levels;
}

}  // namespace trimtab::core
