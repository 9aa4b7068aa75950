#include "base/value.hpp"

#include <charconv>
#include <cmath>

#include "base/overloaded.hpp"
#include "base/text.hpp"

namespace trimtab::core {
namespace {

template <class Number>
std::optional<Number> parse_whole(std::string_view word) {
  Number number{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc{} || end != word.data() + word.size()) return std::nullopt;
  return number;
}

std::string float_text(double number) {
  const std::string text = format("{}", number);
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

}  // namespace

std::string to_text(const Value& value) {
  return std::visit(Overloaded{[](bool flag) { return std::string(flag ? "true" : "false"); },
                               [](std::int64_t number) { return std::to_string(number); },
                               [](double number) { return float_text(number); },
                               [](const std::string& text) { return text; }},
                    value);
}

std::string to_text(const NamedValues& values) {
  std::vector<std::string> words;
  words.reserve(values.size());
  for (const auto& [name, value] : values) words.push_back(name + "=" + to_text(value));
  return join(words, " ");
}

Value parse_value(std::string_view word) {
  if (word == "true" || word == "True") return true;
  if (word == "false" || word == "False") return false;
  if (const auto number = parse_whole<std::int64_t>(word)) return *number;
  if (const auto number = parse_whole<double>(word); number && std::isfinite(*number)) {
    return *number;
  }
  return std::string(word);
}

std::optional<double> to_number(const Value& value) {
  return std::visit(
      Overloaded{[](const std::string&) -> std::optional<double> { return std::nullopt; },
                 [](auto number) -> std::optional<double> { return static_cast<double>(number); }},
      value);
}

}  // namespace trimtab::core
