#include "problem/npy_header.hpp"

#include <charconv>

#include "base/text.hpp"

namespace trimtab::core {
namespace {

// The header from the start of the key's value; empty if the key is absent.
std::string_view value_onward(std::string_view header, std::string_view key) {
  const std::size_t start = header.find(key);
  if (start == std::string_view::npos) return {};
  const std::size_t colon = header.find(':', start);
  return colon == std::string_view::npos ? "" : trim(header.substr(colon + 1));
}

// What lies between the first character, which must be `open`, and the next `close`.
std::optional<std::string_view> enclosed(std::string_view text, char open, char close) {
  const std::size_t end = text.find(close, 1);
  if (!text.starts_with(open) || end == std::string_view::npos) return std::nullopt;
  return text.substr(1, end - 1);
}

}  // namespace

std::optional<NpyHeader> parse_npy_header(std::string_view text) {
  const std::string_view description = value_onward(text, "descr");
  const char quote = description.starts_with('"') ? '"' : '\'';
  const auto dtype =
      description.starts_with('[') ? "structured" : enclosed(description, quote, quote);
  const auto shape = enclosed(value_onward(text, "shape"), '(', ')');
  const std::string_view order = value_onward(text, "fortran_order");
  const bool fortran_order = order.starts_with("True");
  if (!dtype || !shape || !(fortran_order || order.starts_with("False"))) return std::nullopt;

  NpyHeader header{.dtype = std::string(*dtype)};
  int real_dimensions = 0;
  for (std::string_view word : split(*shape, ',')) {
    if (word.ends_with('L')) word.remove_suffix(1);  // as Python 2 wrote long integers
    std::uint64_t extent = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), extent);
    if (error != std::errc{} || end != word.data() + word.size() ||
        __builtin_mul_overflow(header.count, extent, &header.count)) {
      return std::nullopt;
    }
    if (extent > 1) ++real_dimensions;
  }
  header.column_major = fortran_order && real_dimensions > 1;
  return header;
}

}  // namespace trimtab::core
