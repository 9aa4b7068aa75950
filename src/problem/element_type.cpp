#include "problem/element_type.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace trimtab::core {
namespace {

struct Spelling {
  std::string_view name;
  ElementType type;
};

using enum ElementType;

// The first spelling of each type is its c_name. Plain char counts as signed on every machine, so
// that a problem has the same inputs on all of them.
// clang-format off
constexpr auto spellings = std::to_array<Spelling>({
    {"float", f32}, {"double", f64}, {"int", i32}, {"unsigned int", u32},
    {"long long", i64}, {"unsigned long long", u64}, {"short", i16}, {"unsigned short", u16},
    {"signed char", i8}, {"unsigned char", u8},
    {"int8", i8}, {"uint8", u8}, {"int16", i16}, {"uint16", u16}, {"int32", i32}, {"uint32", u32},
    {"int64", i64}, {"uint64", u64}, {"float32", f32}, {"float64", f64},
    {"int8_t", i8}, {"uint8_t", u8}, {"int16_t", i16}, {"uint16_t", u16},
    {"int32_t", i32}, {"uint32_t", u32}, {"int64_t", i64}, {"uint64_t", u64},
    {"char", i8}, {"unsigned", u32}, {"long", i64}, {"unsigned long", u64},
    {"size_t", u64}, {"ptrdiff_t", i64},
    {"uchar", u8}, {"ushort", u16}, {"uint", u32}, {"ulong", u64}});
// clang-format on

}  // namespace

std::size_t size_of(ElementType type) {
  return visit_type(type, [](auto zero) { return sizeof zero; });
}

bool is_floating(ElementType type) { return type == f32 || type == f64; }

std::string_view c_name(ElementType type) {
  return std::ranges::find(spellings, type, &Spelling::type)->name;
}

std::optional<ElementType> element_type_named(std::string_view name) {
  std::string plain = join(split(lower_case(name), ' '), " ");
  if (plain.starts_with("std::")) plain.erase(0, std::string_view("std::").size());
  const auto* found = std::ranges::find(spellings, plain, &Spelling::name);
  if (found == spellings.end()) return std::nullopt;
  return found->type;
}

std::vector<std::string> element_type_names() {
  std::vector<std::string> names;
  names.reserve(spellings.size());
  for (const Spelling& spelling : spellings) names.emplace_back(spelling.name);
  return names;
}

}  // namespace trimtab::core
