#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "formats/problem_keys.hpp"
#include "formats/problem_target.hpp"

namespace trimtab::core {
namespace {

ElementType read_type(const Field& field) {
  const std::string& name = field.text();
  if (const auto type = element_type_named(name)) return *type;
  field.refuse(format("unknown type '{}'", name),
               name.ends_with('*') ? "give the type of one element; 'size' makes it a buffer"
                                   : suggest(name, element_type_names()));
}

Fill read_fill_table(const Field& table, const std::string& argument) {
  check_keys(table, Section::fill);
  if (const auto file = table.find("file")) {
    if (table.entries().size() > 1) {
      table.refuse(format("the fill of '{}' is both a file and random", argument),
                   "keep either 'file', or 'random' and 'seed'");
    }
    return read_path(*file);
  }
  RandomFill fill;
  if (const auto seed = table.find("seed")) fill.seed = seed->integer();
  if (const auto range = table.find("random")) {
    const std::vector<Field> ends = range->items();
    if (ends.size() != 2) {
      range->refuse(format("the random range of '{}' must have two ends", argument),
                    "write random = [low, high]");
    }
    fill.low = ends[0].expression(format("the low end of the random range of '{}'", argument));
    fill.high = ends[1].expression(format("the high end of the random range of '{}'", argument));
  }
  return fill;
}

Fill read_fill(const Field& field, const std::string& argument) {
  if (field.is_table()) return read_fill_table(field, argument);
  const std::string role = format("the fill of '{}'", argument);
  if (!field.is_text()) return field.expression(role);

  const std::string word = lower_case(trim(field.text()));
  if (word == "random") return RandomFill{};
  if (word == "zeros") return ZeroFill{};
  if (word == "ones") return Expression("1", field.where(), role);
  for (const std::string_view extension : {".npy", ".npz", ".bin", ".raw", ".dat"}) {
    if (!word.ends_with(extension)) continue;
    field.refuse(format("{} is read as an expression, but looks like a file", role),
                 format("write fill = {{ file = \"{}\" }}", field.text()));
  }
  return field.expression(role);
}

Buffer read_buffer(const Field& table, const Field& size, const std::string& name) {
  Buffer buffer{.size = size.expression(format("the size of '{}'", name))};
  if (const auto access = table.find("access")) {
    const std::array<std::string, 3> words = {"read", "write", "read_write"};  // as Access has them
    buffer.access = static_cast<Access>(access->choice(words));
  }
  if (const auto check = table.find("check")) buffer.check = check->flag();
  if (const auto fill = table.find("fill")) {
    if (buffer.access == Access::write) {
      fill->refuse(format("'{}' has a fill, but a write buffer is poisoned before each run", name),
                   "use access = \"read_write\", or remove the fill");
    }
    buffer.fill = read_fill(*fill, name);
  }
  return buffer;
}

Argument read_argument(const Field& table) {
  if (!table.is_table()) {
    table.refuse_type("a table", R"({ name = "x", type = "float", size = "n" })");
  }
  check_keys(table, Section::argument);
  const std::string name = required(table, "name", "\"x\"").text();
  const ElementType type = read_type(required(table, "type", "\"float\""));
  const auto size = table.find("size");
  const auto value = table.find("value");
  if (size && !value) return {name, type, read_buffer(table, *size, name), table.where()};
  if (size || !value) {
    table.refuse(format("argument '{}' has {}", name,
                        size ? "both a value and a size" : "neither a value nor a size"),
                 "give a scalar a 'value', and a buffer a 'size'");
  }
  for (const std::string_view key : {"fill", "access", "check"}) {
    if (const auto extra = table.find(key)) {
      extra->refuse(format("argument '{}' is a scalar, so it takes no '{}'", name, key),
                    "remove that key, or give a 'size' in place of the 'value'");
    }
  }
  return {name, type, value->expression(format("the value of '{}'", name)), table.where()};
}

}  // namespace

std::vector<Argument> read_arguments(const Field& kernel) {
  std::vector<Argument> arguments;
  if (const auto list = kernel.find("arguments")) {
    for (const Field& item : list->items()) arguments.push_back(read_argument(item));
  }
  return arguments;
}

}  // namespace trimtab::core
