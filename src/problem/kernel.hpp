#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "expr/template.hpp"
#include "os/files.hpp"
#include "problem/element_type.hpp"

namespace trimtab::core {

enum class Language : std::uint8_t { c, cpp, cuda };
enum class Access : std::uint8_t { read, write, read_write };

// A file that the problem names. `path` is as written, so relative to the problem's folder.
struct NamedFile {
  Path path;
  Location where;
  // For expected values that the problem's own file gives, as a function of the index `i` alone.
  std::optional<Expression> formula;
};

// Uniform in [low, high). The defaults are [0, 1) for floats and [0, 100) for integers.
struct RandomFill {
  std::optional<Expression> low;
  std::optional<Expression> high;
  std::uint64_t seed = 0;  // mixed with the argument's name
};
struct ZeroFill {};
// An Expression is a constant, or a function of the index `i`. A file is .npy or raw.
using Fill = std::variant<ZeroFill, RandomFill, Expression, NamedFile>;

struct Buffer {
  Expression size;  // in elements
  Fill fill;
  Access access = Access::read;
  bool check = true;  // false for scratch space, whose contents are not compared
};

struct Argument {
  std::string name;
  ElementType type = ElementType::f32;
  std::variant<Expression, Buffer> content;  // a scalar's value, or a buffer
  Location where;
};

// Whether it is a buffer that the kernel writes and whose contents are compared.
[[nodiscard]] inline bool is_checked_output(const Argument& argument) {
  const auto* buffer = std::get_if<Buffer>(&argument.content);
  return buffer != nullptr && buffer->access != Access::read && buffer->check;
}

struct Define {
  std::string name;
  Expression value;
};

struct EnvironmentVariable {
  std::string name;
  Template value;
};

// One argument of a call, by its position in KernelTarget::arguments.
struct Passed {
  std::size_t argument = 0;
  bool initial = false;  // for a verifier: the buffer as it was before the run
};

// A function in a source file, and how to build and call it.
struct Kernel {
  NamedFile source;
  Language language = Language::cpp;
  std::string name;
  Location name_where;
  std::vector<Passed> passed;
  std::optional<Template> compiler;  // C and C++ only
  std::vector<Template> flags;
  std::vector<Define> defines;
  std::vector<EnvironmentVariable> environment;  // of the running kernel; C and C++ only
  std::vector<Expression> block;                 // CUDA only: one to three each
  std::vector<Expression> grid;
  std::optional<Expression> shared_memory;  // CUDA only: dynamic, in bytes
};

// Every name in the expressions and templates that build and call it.
[[nodiscard]] std::set<std::string> names_used_by(const Kernel& kernel,
                                                  const std::vector<Argument>& arguments);

struct DefaultOutput {};
struct ReferenceKernel {
  Kernel kernel;
};
struct Verifier {
  Kernel function;  // C or C++
};
struct ExpectedFile {
  std::size_t argument = 0;
  NamedFile file;
};
struct ExpectedFiles {
  std::vector<ExpectedFile> files;  // one for each checked output
};
using Reference = std::variant<DefaultOutput, ReferenceKernel, Verifier, ExpectedFiles>;

struct KernelTarget {
  Kernel kernel;
  std::vector<Argument> arguments;
  Reference reference;
  std::optional<double> rtol;  // when absent, the default for each buffer's type
  std::optional<double> atol;
};

}  // namespace trimtab::core
