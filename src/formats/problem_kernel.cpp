#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "formats/problem_keys.hpp"
#include "formats/problem_target.hpp"

namespace trimtab::core {
namespace {

[[noreturn]] void refuse_language(const Field& field, std::string_view language) {
  field.refuse(format("language '{}' is not supported by this version", language),
               "use a kernel in C, C++ or CUDA");
}

Language language_named(const Field& field) {
  const std::string word = lower_case(field.text());
  if (word == "opencl" || word == "kokkos") refuse_language(field, word);
  if (word == "c++") return Language::cpp;
  const std::array<std::string, 3> words = {"c", "cpp", "cuda"};  // as Language has them
  return static_cast<Language>(field.choice(words));
}

Language language_by_extension(const Field& source) {
  const std::string extension = Path(source.text()).extension();
  if (extension == ".c") return Language::c;
  if (extension == ".cu" || extension == ".cuh") return Language::cuda;
  for (const std::string_view known : {".cpp", ".cc", ".cxx", ".C", ".h", ".hpp"}) {
    if (extension == known) return Language::cpp;
  }
  if (extension == ".cl") refuse_language(source, "opencl");
  source.refuse(format("the extension of '{}' does not tell its language", source.text()),
                R"(add language = "c", "cpp" or "cuda")");
}

std::vector<Expression> read_extents(const Field& field) {
  const std::vector<Field> items = field.items();
  if (items.empty() || items.size() > 3) {
    field.refuse(format("'{}' has {}", field.path(), count_of(items.size(), "dimension")),
                 "give one, two or three");
  }
  std::vector<Expression> extents;
  extents.reserve(items.size());
  for (const Field& item : items) {
    extents.push_back(
        item.expression(format("the {}'s {} {}", field.path().substr(0, field.path().find('.')),
                               field.key(), "xyz"[extents.size()])));
  }
  return extents;
}

void read_cuda_keys(const Field& table, Kernel& kernel) {
  for (const std::string_view key : {"compiler", "env"}) {
    if (const auto field = table.find(key)) {
      field->refuse(format("'{}' is for C and C++, but this is CUDA", field->path()), "remove it");
    }
  }
  kernel.block = read_extents(required(table, "block", "[256]"));
  kernel.grid = read_extents(required(table, "grid", "[\"ceil(n / 256)\"]"));
  if (const auto bytes = table.find("shared_memory")) {
    kernel.shared_memory = bytes->expression(format("the {}'s shared memory", table.path()));
  }
}

void read_host_keys(const Field& table, Kernel& kernel) {
  for (const std::string_view key : {"block", "grid", "shared_memory"}) {
    if (const auto field = table.find(key)) {
      field->refuse(format("'{}' is for CUDA, but this is {}", field->path(),
                           kernel.language == Language::c ? "C" : "C++"),
                    "remove it, or add language = \"cuda\"");
    }
  }
  if (const auto compiler = table.find("compiler")) {
    kernel.compiler = Template(compiler->text(), compiler->where(), "the compiler");
  }
  for (const Field& entry : named_entries(table, "env")) {
    kernel.environment.push_back(
        {entry.key(), entry.text_template(format("environment variable '{}'", entry.key()))});
  }
}

}  // namespace

NamedFile read_path(const Field& field) {
  if (field.text().empty()) field.refuse(format("'{}' is empty", field.path()), "name a file");
  return {field.text(), field.where()};
}

std::vector<Passed> pass_all(std::size_t count) {
  std::vector<Passed> passed(count);
  for (std::size_t i = 0; i < count; ++i) passed[i].argument = i;
  return passed;
}

Kernel read_kernel(const Field& table, const Field& name, const Kernel* fallback) {
  Kernel kernel{.name = name.text(), .name_where = name.where()};
  const auto language = table.find("language");
  if (fallback != nullptr && !table.find("source")) {
    kernel.source = fallback->source;
    kernel.language = language ? language_named(*language) : fallback->language;
  } else {
    const Field source = required(table, "source", "\"kernel.cpp\"");
    kernel.source = read_path(source);
    kernel.language = language ? language_named(*language) : language_by_extension(source);
  }

  if (kernel.language != Language::cuda) {
    read_host_keys(table, kernel);
  } else if (name.key() == "verifier") {
    name.refuse(
        format("a verifier must be C or C++, but '{}' is CUDA", kernel.source.path.string()),
        "set 'source' in [reference] to a C or C++ file");
  } else {
    read_cuda_keys(table, kernel);
  }

  if (const auto flags = table.find("flags")) {
    for (const Field& flag : flags->items()) {
      kernel.flags.emplace_back(flag.text(), flag.where(), "a flag");
    }
  }
  for (const Field& entry : named_entries(table, "defines")) {
    kernel.defines.push_back({entry.key(), entry.expression(format("macro '{}'", entry.key()))});
  }
  return kernel;
}

}  // namespace trimtab::core
