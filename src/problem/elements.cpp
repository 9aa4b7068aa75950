#include "problem/elements.hpp"

#include "base/text.hpp"

namespace trimtab::core {

void throw_misfit(const Location& where, const std::string& subject, const std::string& number,
                  ElementType type) {
  const std::string range = visit_type(type, []<class Element>(Element) {
    using Limits = std::numeric_limits<Element>;
    return format("{} from {} to {}", Limits::is_integer ? "whole numbers" : "numbers",
                  +Limits::lowest(), +Limits::max());
  });
  throw InputError(where,
                   format("{} is {}, which does not fit type '{}'", subject, number, c_name(type)),
                   format("use {}, or another type", range));
}

}  // namespace trimtab::core
