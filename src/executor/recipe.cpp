#include "executor/recipe.hpp"

#include <algorithm>
#include <set>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "executor/backends.hpp"
#include "executor/expansions.hpp"
#include "executor/ingredients.hpp"
#include "measure/source_text.hpp"
#include "problem/contents.hpp"

namespace trimtab::core {
namespace {

// "-O3 -ffast-math" and "-I include" are two words each, and "-I/my folder" is one.
void append_flag_words(std::string_view flag, std::vector<std::string>& words) {
  static const std::vector<std::string_view> with_operand = {
      "-D",       "-I", "-L", "-U",     "-iquote", "-idirafter", "-imacros", "-include",
      "-isystem", "-l", "-x", "-mllvm", "--param", "-Xclang",    "-Xlinker"};
  while (!(flag = trim(flag)).empty()) {
    std::size_t end = flag.find(' ');
    if (std::ranges::count(with_operand, flag.substr(0, end)) == 0) end = flag.find(" -");
    words.emplace_back(trim(flag.substr(0, end)));
    flag.remove_prefix(std::min(end, flag.size()));
  }
}

std::string macro(const std::string& name, const Value& value, Language language) {
  const auto* flag = std::get_if<bool>(&value);
  if (flag != nullptr && language == Language::c) return name + (*flag ? "=1" : "=0");
  return name + "=" + to_text(value);
}

std::array<std::int64_t, 3> extent(const std::vector<Expression>& sides, const Scope& scope) {
  std::array<std::int64_t, 3> values = {1, 1, 1};
  std::ranges::transform(sides, values.begin(),
                         [&](const Expression& side) { return side.evaluate_integer(scope); });
  return values;
}

}  // namespace

Recipe::Recipe(const Instance& instance, const Kernel& kernel, bool is_verifier,
               std::string architecture, Compilers& compilers)
    : instance_(instance),
      kernel_(kernel),
      arguments_(std::get<KernelTarget>(instance.problem().target).arguments),
      is_verifier_(is_verifier),
      architecture_(std::move(architecture)) {
  find_compilers(compilers);
  sources_ = std::make_shared<Sources>(source_search());
  require_function();

  std::vector<std::string> parts = {sources_->system_digest()};
  for (const auto& [name, contents] : sources_->files())
    parts.insert(parts.end(), {name, contents});
  sources_digest_ = digest_parts(parts);

  for (const Parameter& parameter : instance.space().parameters()) {
    bool seen = sources_->could_see(parameter.name);
    for_each_identifier(kernel.name,
                        [&](std::string_view word) { seen |= word == parameter.name; });
    // A define or an argument of the same name takes its place.
    if (seen && std::ranges::count(kernel.defines, parameter.name, &Define::name) == 0 &&
        std::ranges::count(arguments_, parameter.name, &Argument::name) == 0) {
      seen_parameters_.push_back(parameter.name);
    }
  }
}

std::vector<std::string> Recipe::compiler_in(const Scope& scope) const {
  return compiler_words(kernel_.language, kernel_.compiler ? kernel_.compiler->expand(scope) : "",
                        instance_.problem().folder);
}

void Recipe::find_compilers(Compilers& compilers) {
  const auto lines =
      kernel_.compiler ? expansions(instance_, *kernel_.compiler) : std::vector<std::string>(1);
  for (const std::string& line : lines) {
    const auto words = compiler_words(kernel_.language, line, instance_.problem().folder);
    try {
      compilers_[words] = compilers.probe(kernel_.language, words);
    } catch (const InputError& error) {
      if (!error.where().file.empty()) throw;
      throw InputError(kernel_.compiler ? kernel_.compiler->where() : kernel_.source.where,
                       error.cause(), error.fix());
    }
  }
}

SourceSearch Recipe::source_search() const {
  SourceSearch search{.folder = instance_.problem().folder, .source = kernel_.source.path};
  for (const auto& [words, info] : compilers_) {
    search.flags.insert(search.flags.end(), words.begin() + 1, words.end());
    search.system_folders.insert(search.system_folders.end(), info.include_folders.begin(),
                                 info.include_folders.end());
  }
  for (const Template& flag : kernel_.flags) {
    for (const auto& text : expansions(instance_, flag)) append_flag_words(text, search.flags);
  }
  for (const Define& define : kernel_.defines) {
    std::ranges::move(expansions(instance_, define.value), std::back_inserter(search.texts));
  }
  for (const Parameter& parameter : instance_.space().parameters()) {
    for (const Value& value : parameter.values) {
      if (const auto* text = std::get_if<std::string>(&value)) search.texts.push_back(*text);
    }
  }
  return search;
}

void Recipe::require_function() const {
  for_each_identifier(kernel_.name.substr(0, kernel_.name.find('<')), [&](std::string_view word) {
    const std::string name(word);
    const bool is_macro =
        std::ranges::count(kernel_.defines, name, &Define::name) > 0 ||
        std::ranges::count(instance_.space().parameters(), name, &Parameter::name) > 0;
    if (is_macro || sources_->could_see(name)) return;
    const std::string advice = suggest(name, sources_->identifiers());
    throw InputError(kernel_.name_where,
                     format("'{}' has no function '{}'", kernel_.source.path.string(), name),
                     advice.ends_with('?') ? advice : "give the name of a function in that file");
  });
}

BuildOrder Recipe::order(const Scope& scope) const {
  BuildJob job{.language = kernel_.language,
               .source = kernel_.source.path,
               .name = kernel_.name,
               .is_verifier = is_verifier_,
               .compiler = compiler_in(scope),
               .marked_files = sources_->marked_files()};
  for (const Passed& passed : kernel_.passed) {
    const Argument& argument = arguments_[passed.argument];
    job.signature.push_back({argument.type, std::holds_alternative<Buffer>(argument.content)});
  }
  for (const Template& flag : kernel_.flags) append_flag_words(flag.expand(scope), job.flags);
  if (sources_->needs_openmp_flag() && job.language != Language::cuda) {
    job.flags.emplace_back("-fopenmp");
  }
  for (const std::string& name : seen_parameters_) {
    job.macros.push_back(macro(name, *scope.find(name), job.language));
  }
  for (const auto& [name, value] : kernel_.defines) {
    job.macros.push_back(macro(name, value.evaluate(scope), job.language));
  }
  return keyed(std::move(job), sources_digest_);
}

BuildOrder Recipe::support_order() const {
  return keyed({.language = kernel_.language, .compiler = compilers_.begin()->first}, "");
}

BuildOrder Recipe::keyed(BuildJob job, const std::string& sources_digest) const {
  const auto compiler = compilers_.find(job.compiler);
  if (compiler == compilers_.end()) {
    throw InputError(kernel_.compiler->where(), "the compiler depends on too many values",
                     "name it with a parameter of its own");
  }
  job.architecture = architecture_;
  // The folder is left out, so that a copy of a problem shares its binaries.
  const std::vector<std::string> parts = {TRIMTAB_VERSION, encode(Request(job)),
                                          backend_for(job.language).own_source(job),
                                          compiler->second.identity, sources_digest};
  job.folder = instance_.problem().folder;
  return {std::move(job), digest_parts(parts), sources_};
}

Launch Recipe::launch(const Scope& scope, const BuildOrder& order) const {
  Launch launch{.grid = extent(kernel_.grid, scope), .block = extent(kernel_.block, scope)};
  if (kernel_.shared_memory) launch.shared_memory = kernel_.shared_memory->evaluate_integer(scope);
  for (const auto& [name, value] : kernel_.environment) {
    launch.environment.emplace_back(name, value.expand(scope));
  }
  const auto is_buffer = [](const Argument& argument) {
    return std::holds_alternative<Buffer>(argument.content);
  };
  for (const auto& [position, initial] : kernel_.passed) {
    if (is_buffer(arguments_[position])) {
      const auto before = std::ranges::count_if(std::span(arguments_).first(position), is_buffer);
      launch.operands.push_back({.buffer = static_cast<std::size_t>(before), .initial = initial});
    } else {
      launch.operands.push_back({.bytes = scalar_bytes(arguments_[position], scope)});
    }
  }
  launch.variant = digest(order.key + encode(Request(RunRequest{.launch = launch})));
  return launch;
}

void Recipe::add_ingredients(Ingredients& ingredients, const std::string& owner) const {
  add_kernel_ingredients(ingredients, kernel_, owner);
  for (const auto& [name, contents] : sources_->files()) ingredients[name] = contents;
  ingredients[owner + "system headers"] = sources_->system_digest();
  for (const auto& [words, info] : compilers_) {
    ingredients[format("the compiler '{}'", join(words, " "))] = info.identity;
  }
}

void Recipe::add_default_ingredient(Ingredients& ingredients) const {
  std::set<std::string> names(seen_parameters_.begin(), seen_parameters_.end());
  const auto add = [&](const std::vector<std::string>& more) {
    names.insert(more.begin(), more.end());
  };
  for (const Template& flag : kernel_.flags) add(flag.names());
  for (const Define& define : kernel_.defines) add(define.value.names());
  for (const Passed& passed : kernel_.passed) {
    if (const auto* scalar = std::get_if<Expression>(&arguments_[passed.argument].content))
      add(scalar->names());
  }
  for (const auto& [name, value] :
       configuration_at(instance_.space().parameters(), instance_.default_point())) {
    if (names.contains(name))
      ingredients[format("the default of '{}', which the reference uses", name)] = to_text(value);
  }
}

std::vector<std::string> Recipe::idle_parameter_warnings() const {
  const std::set<std::string> used = names_used_by(kernel_, arguments_);
  std::vector<std::string> warnings;
  for (const auto& [name, values, where] : instance_.space().parameters()) {
    const bool is_macro = std::ranges::count(seen_parameters_, name) > 0;
    if (values.size() < 2 || (is_macro ? !sources_->overrides(name) : used.contains(name)))
      continue;
    const std::string advice = suggest(name, sources_->identifiers());
    warnings.push_back(format(
        "{}{}: warning: '{}' {}", where.file, where.line > 0 ? format(":{}", where.line) : "", name,
        is_macro ? "is also #defined in the source, which wins; put that line inside #ifndef"
                 : "is used by neither the source nor [kernel]" +
                       (advice.ends_with('?') ? "; " + advice : "")));
  }
  return warnings;
}

void Recipe::add_tools(NamedValues& tools) const {
  for (const auto& [words, info] : compilers_) tools.push_back({join(words, " "), info.version});
}

}  // namespace trimtab::core
