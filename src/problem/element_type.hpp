#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace trimtab::core {

enum class ElementType : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, f16, bf16 };

// A half or a bfloat16, for storing only: it is computed with as a double.
template <ElementType type>
class ShortFloat {
 public:
  ShortFloat() = default;
  template <class Number>
  explicit ShortFloat(Number number) : bits_(round(static_cast<double>(number))) {}
  operator double() const;

 private:
  static std::uint16_t round(double number);

  std::uint16_t bits_ = 0;
};

// One number, or a short vector such as float4.
struct DataType {
  ElementType element = ElementType::f32;
  std::uint32_t lanes = 1;

  bool operator==(const DataType&) const = default;
};

// Calls `visitor` with a zero of the C++ type that `type` stands for.
template <class Visitor>
decltype(auto) visit_type(ElementType type, const Visitor& visitor) {
  switch (type) {
      // clang-format off
    case ElementType::i8: return visitor(std::int8_t{});
    case ElementType::u8: return visitor(std::uint8_t{});
    case ElementType::i16: return visitor(std::int16_t{});
    case ElementType::u16: return visitor(std::uint16_t{});
    case ElementType::i32: return visitor(std::int32_t{});
    case ElementType::u32: return visitor(std::uint32_t{});
    case ElementType::i64: return visitor(std::int64_t{});
    case ElementType::u64: return visitor(std::uint64_t{});
    case ElementType::f32: return visitor(float{});
    case ElementType::f16: return visitor(ShortFloat<ElementType::f16>{});
    case ElementType::bf16: return visitor(ShortFloat<ElementType::bf16>{});
    case ElementType::f64: break;
      // clang-format on
  }
  return visitor(double{});
}

[[nodiscard]] std::size_t size_of(ElementType type);
[[nodiscard]] bool is_floating(ElementType type);
// The bits of a number that it holds exactly, and the largest such number.
[[nodiscard]] int precision_of(ElementType type);
[[nodiscard]] double largest_of(ElementType type);
// As C spells it with no header: "unsigned char", "long long", "float"; or "half" or "bfloat16".
[[nodiscard]] std::string_view c_name(ElementType type);
// Takes C's, <cstdint>'s and NumPy's names.
[[nodiscard]] std::optional<ElementType> element_type_named(std::string_view name);
// Also "float4", "half2", and "intx8" for the lengths whose plain names NumPy has taken.
[[nodiscard]] std::optional<DataType> data_type_named(std::string_view name);
[[nodiscard]] std::vector<std::string> element_type_names();
[[nodiscard]] std::string to_text(DataType type);

}  // namespace trimtab::core
