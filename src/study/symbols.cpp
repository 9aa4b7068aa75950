#include "study/symbols.hpp"

#include <cxxabi.h>

#include <map>
#include <memory>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "os/process.hpp"

namespace trimtab::core {
namespace {

std::string demangled_type(const std::string& label) {
  const std::string name = label.substr(label.starts_with('*') ? 1 : 0);
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.substr(0, name.find('/')).c_str(), nullptr, nullptr, nullptr),
      std::free);
  return text ? text.get() : "";
}

// For each address: that, and then a function and a place for each level of inlining, inside first.
// An outlined body is the outermost; any other address is of a call, in the innermost.
std::vector<Symbol> read_answers(const std::string& output) {
  static const Pattern file(R"(^(.+):[1-9]\d*)", {});
  static const Pattern number(R"(:([1-9]\d*)(?: \(discriminator \d+\))?$)", {});
  std::vector<Symbol> symbols;
  const std::vector<std::string> lines = split(output, '\n');
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].starts_with("0x")) {
      symbols.emplace_back();
    } else if (!symbols.empty() && i + 1 < lines.size() && !lines[i].starts_with("addr2line:")) {
      const std::string& function = lines[i];
      const std::string& place = lines[++i];
      if (function == "??" ||
          (!symbols.back().function.empty() && function.find("_omp_fn") == std::string::npos))
        continue;
      symbols.back() = {plain_function_name(function), file.last_match(place).value_or(""),
                        number.last_match(place).value_or("")};
    }
  }
  return symbols;
}

}  // namespace

std::vector<Symbol> look_up_symbols(const std::vector<CodeAddress>& addresses) {
  std::vector<Symbol> symbols(addresses.size());
  if (!find_program("addr2line", ".")) return symbols;
  std::map<std::string, std::vector<std::size_t>> by_module;
  for (std::size_t i = 0; i < addresses.size(); ++i) by_module[addresses[i].module].push_back(i);
  by_module.erase("");
  for (const auto& [module, positions] : by_module) {
    Command command{.words = {"addr2line", "-a", "-f", "-i", "-C", "-e", module},
                    .environment = {{"LC_ALL", "C"}}};
    for (const std::size_t i : positions)
      command.words.push_back(format("{:#x}", addresses[i].offset));
    const std::vector<Symbol> answers = read_answers(run_to_end(command).output);
    for (std::size_t i = 0; i < std::min(answers.size(), positions.size()); ++i)
      symbols[positions[i]] = answers[i];
  }
  return symbols;
}

std::string plain_function_name(std::string_view demangled) {
  std::string name;
  int depth = 0;
  for (const char letter : replaced(demangled, "(anonymous namespace)", "")) {
    if (depth == 0 && (letter == '(' || letter == '.' || letter == '[' || letter == '{')) break;
    depth += letter == '<' ? 1 : 0;
    if (depth == 0) name += letter;
    depth -= letter == '>' && depth > 0 ? 1 : 0;
  }
  while (name.ends_with(':') || name.ends_with(' ')) name.pop_back();
  return name.substr(name.find_last_of(": ") + 1);
}

// A short label such as "f" is a mangled type too.
bool is_mangled_type(const std::string& label) {
  return label.find_first_of("*ZN0123456789") == 0 && !demangled_type(label).empty();
}

std::string function_of_type(const std::string& mangled) {
  return plain_function_name(demangled_type(mangled));
}

}  // namespace trimtab::core
