#include "executor/ingredients.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/hash.hpp"
#include "base/overloaded.hpp"
#include "base/text.hpp"
#include "os/mapping.hpp"

namespace trimtab::core {
namespace {

const std::map<Access, std::string> access_words = {
    {Access::read, "read"}, {Access::write, "write"}, {Access::read_write, "read_write"}};
const std::map<Language, std::string> language_words = {
    {Language::c, "c"}, {Language::cpp, "cpp"}, {Language::cuda, "cuda"}};

// An ingredient with no parts is left out, so that a key added later leaves old stores valid.
void add(Ingredients& ingredients, const std::string& name, const std::vector<std::string>& parts) {
  if (!parts.empty()) ingredients[name] = digest_parts(parts);
}

template <class Items, class Describe>
std::vector<std::string> describe_each(const Items& items, const Describe& describe) {
  std::vector<std::string> parts(items.size());
  std::ranges::transform(items, parts.begin(), describe);
  return parts;
}

std::string text_of(const std::optional<Expression>& expression) {
  return expression ? expression->text() : "";
}

std::string fill_text(const Fill& fill) {
  return std::visit(Overloaded{[](const ZeroFill&) { return std::string("zeros"); },
                               [](const RandomFill& random) {
                                 return format("random {}, {}, {}", text_of(random.low),
                                               text_of(random.high), random.seed);
                               },
                               [](const Expression& value) { return "value " + value.text(); },
                               [](const NamedFile& file) { return "file " + file.path.string(); }},
                    fill);
}

std::vector<std::string> argument_parts(const Argument& argument) {
  const std::string type(c_name(argument.type));
  const auto* buffer = std::get_if<Buffer>(&argument.content);
  if (buffer == nullptr) return {type, std::get<Expression>(argument.content).text()};
  return {type, buffer->size.text(), fill_text(buffer->fill),
          format("{} {}", access_words.at(buffer->access), buffer->check)};
}

// The variables that OpenMP runtimes read, which a variant inherits from the tuner.
std::vector<std::string> inherited_environment() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("OMP_") || text.starts_with("GOMP_") || text.starts_with("KMP_")) {
      entries.emplace_back(text);
    }
  }
  std::ranges::sort(entries);
  return entries;
}

}  // namespace

void add_kernel_ingredients(Ingredients& ingredients, const Kernel& kernel,
                            const std::string& owner) {
  const auto sides = [](const auto& extent) {
    return describe_each(extent, std::mem_fn(&Expression::text));
  };
  add(ingredients, owner + "source, name or language",
      {kernel.source.path, kernel.name, language_words.at(kernel.language)});
  add(ingredients, owner + "order of arguments",
      describe_each(kernel.passed, [](const Passed& passed) {
        return format("{} {}", passed.argument, passed.initial);
      }));
  if (kernel.compiler) add(ingredients, owner + "choice of compiler", {kernel.compiler->text()});
  add(ingredients, owner + "compiler flags",
      describe_each(kernel.flags, std::mem_fn(&Template::text)));
  add(ingredients, owner + "defines", describe_each(kernel.defines, [](const Define& define) {
        return define.name + "=" + define.value.text();
      }));
  add(ingredients, owner + "environment",
      describe_each(kernel.environment, [](const auto& variable) {
        return variable.name + "=" + variable.value.text();
      }));
  add(ingredients, owner + "block", sides(kernel.block));
  add(ingredients, owner + "grid", sides(kernel.grid));
  if (kernel.shared_memory)
    add(ingredients, owner + "shared memory", {kernel.shared_memory->text()});
}

void add_target_ingredients(Ingredients& ingredients, const Instance& instance,
                            const DeviceInfo& device) {
  const auto& target = std::get<KernelTarget>(instance.problem().target);
  const auto add_file = [&](const NamedFile& file) {
    if (file.formula) return;  // it is the problem's own file
    ingredients[file.path] = digest_file(instance.problem().folder / file.path);
  };
  std::vector<std::string> names;
  for (const Argument& argument : target.arguments) {
    names.push_back(argument.name);
    add(ingredients, format("the argument '{}'", argument.name), argument_parts(argument));
    const auto* buffer = std::get_if<Buffer>(&argument.content);
    if (const auto* file = buffer != nullptr ? std::get_if<NamedFile>(&buffer->fill) : nullptr)
      add_file(*file);
  }
  add(ingredients, "the list of arguments", names);

  if (const auto* expected = std::get_if<ExpectedFiles>(&target.reference)) {
    for (const auto& [argument, file] : expected->files) {
      add_file(file);
      add(ingredients, format("the expected values of '{}'", names[argument]),
          {file.formula ? file.formula->text() : file.path.string()});
    }
  } else if (std::holds_alternative<DefaultOutput>(target.reference) &&
             std::ranges::any_of(target.arguments, is_checked_output)) {
    auto configuration = configuration_at(instance.space().parameters(), instance.default_point());
    std::ranges::sort(configuration, {}, &NamedValue::name);
    ingredients["the default configuration, which is the reference"] = to_text(configuration);
  }
  if (target.rtol) ingredients["the tolerance rtol"] = to_text(Value(*target.rtol));
  if (target.atol) ingredients["the tolerance atol"] = to_text(Value(*target.atol));

  if (target.kernel.language == Language::cuda) {
    ingredients["the driver"] = device.driver;
    ingredients["the number of multiprocessors"] = std::to_string(device.limits.multiprocessors);
  } else {
    ingredients["the processor's features"] = device.architecture;
    ingredients["the number of cores"] = std::to_string(device.limits.cores);
    add(ingredients, "the OpenMP environment variables", inherited_environment());
  }
}

}  // namespace trimtab::core
