#include "formats/json_writer.hpp"

#include <nlohmann/json.hpp>

namespace trimtab::core {

JsonWriter& JsonWriter::key(std::string_view name) {
  value(std::string(name));
  text_ += ':';
  return *this;
}

void JsonWriter::value(const Value& content) {
  const auto json = std::visit([](const auto& held) { return nlohmann::json(held); }, content);
  raw(json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void JsonWriter::values(const NamedValues& named) {
  object([&] {
    for (const auto& [name, content] : named) field(name, content);
  });
}

void JsonWriter::raw(std::string_view json) {
  const bool follows_a_value =
      !text_.empty() && std::string_view("{[:").find(text_.back()) == std::string_view::npos;
  if (follows_a_value) text_ += ',';
  text_ += json;
}

}  // namespace trimtab::core
