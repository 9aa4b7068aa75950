#include "expr/datum.hpp"

#include <array>
#include <cmath>

#include "base/text.hpp"

namespace trimtab::core::expr {

void fail(std::string_view cause, std::string_view fix) {
  throw Fault{std::string(cause), std::string(fix)};
}

void fail_overflow() {
  fail("integer overflow: the value does not fit in 64 bits",
       "use smaller numbers, or floats such as 2.0");
}

void fail_nesting() { fail("nesting passes the limit of 200", "write it with fewer levels"); }

std::string_view type_name(Datum datum) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"a boolean", "an integer", "a float", "text", "a list", "a tuple", "a set", "a range"});
  return names[static_cast<std::size_t>(datum.type)];
}

std::string python_text(Datum datum) {
  if (datum.type == Type::boolean) return datum.integer != 0 ? "True" : "False";
  if (datum.type == Type::real && std::isnan(datum.real)) return "nan";
  return to_text(single_value(datum));
}

std::string abbreviated(std::string_view text) {
  constexpr std::size_t longest = 200;
  std::size_t end = std::min(text.size(), longest);
  while (end > 0 && end < text.size() && continues_character(text[end])) --end;
  std::string start(text.substr(0, end));
  for (char& byte : start) {
    if (static_cast<unsigned char>(byte) < ' ') byte = ' ';
  }
  return end < text.size() ? start + "..." : start;
}

Value single_value(Datum datum) {
  switch (datum.type) {
    case Type::boolean:
      return datum.integer != 0;
    case Type::integer:
      return datum.integer;
    case Type::real:
      return datum.real;
    case Type::text:
      return std::string(datum.text());
    default:
      fail(format("expected a single value, but got {}", type_name(datum)),
           "give a number, a boolean or text");
  }
}

double number_of(Datum datum) {
  if (!datum.is_number()) {
    fail(format("expected a number, but got {}", type_name(datum)),
         datum.type == Type::text ? "remove the quotes, or convert it with int() or float()"
                                  : "give one number");
  }
  return datum.number();
}

std::int64_t integer_of(Datum datum) {
  if (!datum.is_integer()) {
    fail(format("expected an integer, but got {}", type_name(datum)),
         datum.type == Type::real ? "divide with //, or convert it with int()" : "give an integer");
  }
  return datum.integer;
}

std::int64_t whole_number_of(Datum datum) {
  if (datum.type != Type::real) return integer_of(datum);
  if (datum.real != std::trunc(datum.real)) {
    fail(format("expected a whole number, but got {}", python_text(datum)),
         "divide with //, or round with ceil() or floor()");
  }
  return truncated(datum.real);
}

std::int64_t truncated(double number) {
  if (std::isnan(number)) fail("nan has no integer value", "keep the value finite");
  if (number < -0x1p63 || number >= 0x1p63) fail_overflow();
  return static_cast<std::int64_t>(number);
}

}  // namespace trimtab::core::expr
