#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/text.hpp"
#include "formats/problem_keys.hpp"
#include "formats/problem_target.hpp"

namespace trimtab::core {
namespace {

std::optional<double> read_tolerance(const Field& table, std::string_view key) {
  const auto field = table.find(key);
  if (!field) return std::nullopt;
  const double tolerance = field->number();
  if (!std::isfinite(tolerance) || tolerance < 0) {
    field->refuse(format("'{}' is {}", field->path(), tolerance),
                  "give a finite number that is not negative");
  }
  return tolerance;
}

// Finds the kernel's arguments by name.
class ArgumentIndex {
 public:
  explicit ArgumentIndex(const std::vector<Argument>& arguments) {
    for (const Argument& argument : arguments) {
      positions_.emplace(argument.name, names_.size());
      names_.push_back(argument.name);
    }
  }

  [[nodiscard]] std::size_t position(const std::string& name, const Field& field) const {
    const auto found = positions_.find(name);
    if (found != positions_.end()) return found->second;
    field.refuse(format("the kernel has no argument '{}'", name), suggest(name, names_));
  }

 private:
  std::unordered_map<std::string, std::size_t> positions_;
  std::vector<std::string> names_;
};

std::vector<Passed> read_passed(const Field& table, const std::vector<Argument>& arguments) {
  constexpr std::string_view prefix = "initial:";
  const auto list = table.find("arguments");
  if (!list) return pass_all(arguments.size());
  const ArgumentIndex index(arguments);
  const bool is_verifier = table.find("verifier").has_value();
  std::vector<Passed> passed;
  for (const Field& item : list->items()) {
    if (!item.is_text()) item.refuse_type("the name of an argument of the kernel", "\"x\"");
    const bool initial = item.text().starts_with(prefix);
    const std::string name(trim(item.text().substr(initial ? prefix.size() : 0)));
    const std::size_t position = index.position(name, item);
    if (initial && !(is_verifier && std::holds_alternative<Buffer>(arguments[position].content))) {
      item.refuse("'initial:' is only for a buffer that is passed to a verifier",
                  format("write \"{}\"", name));
    }
    passed.push_back({position, initial});
  }
  return passed;
}

Kernel read_function(const Field& table, const Field& name, const KernelTarget& target) {
  Kernel function = read_kernel(table, name, &target.kernel);
  function.passed = read_passed(table, target.arguments);
  return function;
}

// Throws unless each checked output is among `given`, which are Passed or ExpectedFile.
template <class Given>
void require_every_output(const Field& field, const std::vector<Given>& given,
                          const std::vector<Argument>& arguments) {
  std::vector<bool> is_given(arguments.size());
  for (const Given& entry : given) is_given[entry.argument] = true;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (is_given[i] || !is_checked_output(arguments[i])) continue;
    field.refuse(format("'{}' leaves out output '{}'", field.path(), arguments[i].name),
                 "add it, or set check = false on that argument");
  }
}

ExpectedFiles read_one_file(const Field& field, const std::vector<Argument>& arguments) {
  const std::size_t outputs = std::ranges::count_if(arguments, is_checked_output);
  if (outputs != 1) {
    field.refuse(
        format("'{}' is for one checked output, but the kernel has {}", field.path(), outputs),
        outputs == 0 ? R"(give the output access = "write" or "read_write")"
                     : R"(name a file for each, as in files = { c = "c.npy", d = "d.npy" })");
  }
  const std::size_t output = std::ranges::find_if(arguments, is_checked_output) - arguments.begin();
  return {{{output, read_path(field)}}};
}

ExpectedFiles read_files(const Field& table, const Field& files,
                         const std::vector<Argument>& arguments) {
  const ArgumentIndex index(arguments);
  ExpectedFiles expected;
  for (const Field& entry : named_entries(table, "files")) {
    const std::size_t position = index.position(entry.key(), entry);
    if (!is_checked_output(arguments[position])) {
      entry.refuse(format("'{}' is not a checked output", entry.key()),
                   R"(remove its file, or give it access = "write" or "read_write")");
    }
    expected.files.push_back({position, read_path(entry)});
  }
  require_every_output(files, expected.files, arguments);
  return expected;
}

// The one of name, verifier, file and files that says what kind of reference this is.
std::optional<Field> find_kind(const Field& table) {
  std::optional<Field> kind;
  for (const Field& entry : table.entries()) {
    const std::string& key = entry.key();
    if (key != "name" && key != "verifier" && key != "file" && key != "files") continue;
    if (kind) {
      entry.refuse(format("[reference] has both '{}' and '{}'", kind->key(), key),
                   "keep one: a kernel's name, a verifier, a file or files");
    }
    kind = entry;
  }
  return kind;
}

void refuse_function_keys(const Field& table, const std::optional<Field>& kind) {
  for (const Field& entry : table.entries()) {
    const std::string& key = entry.key();
    if (key == "rtol" || key == "atol" || (kind && key == kind->key())) continue;
    entry.refuse(format("[reference] has '{}', but names no function", key),
                 kind ? "remove it, since the answer comes from a file"
                      : R"(add name = "..." for a reference kernel, or verifier = "...")");
  }
}

}  // namespace

void read_reference(const Field& table, KernelTarget& target) {
  check_keys(table, Section::reference);
  target.rtol = read_tolerance(table, "rtol");
  target.atol = read_tolerance(table, "atol");

  const std::optional<Field> kind = find_kind(table);
  if (!kind) {
    refuse_function_keys(table, kind);
  } else if (kind->key() == "name") {
    Kernel kernel = read_function(table, *kind, target);
    require_every_output(table.find("arguments").value_or(table), kernel.passed, target.arguments);
    target.reference = ReferenceKernel{std::move(kernel)};
  } else if (kind->key() == "verifier") {
    target.reference = Verifier{read_function(table, *kind, target)};
  } else {
    refuse_function_keys(table, kind);
    target.reference = kind->key() == "file" ? read_one_file(*kind, target.arguments)
                                             : read_files(table, *kind, target.arguments);
  }
}

}  // namespace trimtab::core
