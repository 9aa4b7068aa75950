#include "expr/scope.hpp"

#include <utility>

namespace trimtab::core {

Scope::Scope(const NamedValues& values) { set(values); }

void Scope::set(std::string_view name, Value value) {
  const auto [entry, is_new] = positions_.try_emplace(std::string(name), values_.size());
  if (is_new) values_.emplace_back().name = name;
  values_[entry->second].value = std::move(value);
}

void Scope::set(const NamedValues& values) {
  for (const auto& [name, value] : values) set(name, value);
}

const Value* Scope::find(std::string_view name) const {
  const auto entry = positions_.find(name);
  return entry == positions_.end() ? nullptr : &values_[entry->second].value;
}

std::vector<std::string> Scope::names() const {
  std::vector<std::string> names;
  names.reserve(values_.size());
  for (const NamedValue& value : values_) names.push_back(value.name);
  return names;
}

}  // namespace trimtab::core
