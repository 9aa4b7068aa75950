#include "problem/kernel.hpp"

namespace trimtab::core {

std::set<std::string> names_used_by(const Kernel& kernel, const std::vector<Argument>& arguments) {
  std::set<std::string> names;
  const auto add = [&](const auto& text) {
    for (const std::string& name : text.names()) names.insert(name);
  };
  const auto add_any = [&](const auto& optional) {
    if (optional) add(*optional);
  };
  add_any(kernel.compiler);
  add_any(kernel.shared_memory);
  for (const Template& flag : kernel.flags) add(flag);
  for (const Define& define : kernel.defines) add(define.value);
  for (const EnvironmentVariable& variable : kernel.environment) add(variable.value);
  for (const Expression& side : kernel.block) add(side);
  for (const Expression& side : kernel.grid) add(side);
  for (const Argument& argument : arguments) {
    const auto* buffer = std::get_if<Buffer>(&argument.content);
    add(buffer != nullptr ? buffer->size : std::get<Expression>(argument.content));
    if (buffer == nullptr) continue;
    if (const auto* value = std::get_if<Expression>(&buffer->fill)) add(*value);
    if (const auto* random = std::get_if<RandomFill>(&buffer->fill)) {
      add_any(random->low);
      add_any(random->high);
    }
  }
  return names;
}

}  // namespace trimtab::core
