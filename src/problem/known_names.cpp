#include "problem/known_names.hpp"

#include "base/text.hpp"

namespace trimtab::core {

void KnownNames::add(const std::string& name) {
  if (set_.insert(name).second) list_.push_back(name);
}

void require_identifier(std::string_view kind, const std::string& name, const Location& where) {
  if (is_identifier(name)) return;
  throw InputError(where, format("'{}' cannot name {}", name, kind),
                   "use letters, digits and '_', and do not start with a digit");
}

}  // namespace trimtab::core
