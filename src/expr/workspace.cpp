#include "expr/workspace.hpp"

#include <algorithm>
#include <utility>

namespace trimtab::core::expr {

void Workspace::fail_steps() {
  fail("evaluation passes the limit of 10,000,000 steps", "use shorter ranges and lists");
}

template <class Item>
std::span<Item> Workspace::allocate(std::uint64_t count) {
  spend(count);
  if (count == 0) return {};
  has_allocated_ = true;
  return {static_cast<Item*>(memory_.allocate(count * sizeof(Item), alignof(Item))), count};
}

std::span<Datum> Workspace::new_items(std::uint64_t count) { return allocate<Datum>(count); }

std::span<char> Workspace::new_bytes(std::uint64_t count) { return allocate<char>(count); }

Datum Workspace::copy_items(Type type, std::span<const Datum> items) {
  const std::span<Datum> copy = new_items(items.size());
  std::ranges::copy(items, copy.begin());
  return view_items(type, copy);
}

Datum Workspace::adopt_list(std::vector<Datum> items) {
  has_allocated_ = true;
  return view_items(Type::list, lists_.emplace_back(std::move(items)));
}

Datum Workspace::copy_text(std::string_view text) {
  const std::span<char> copy = new_bytes(text.size());
  std::ranges::copy(text, copy.begin());
  return view_text({copy.data(), copy.size()});
}

Datum Workspace::new_range(Range range) {
  Range& copy = allocate<Range>(1).front();
  copy = range;
  return {.type = Type::range, .range = &copy};
}

}  // namespace trimtab::core::expr
