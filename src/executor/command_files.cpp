#include "executor/command_files.hpp"

#include <algorithm>

#include "base/pattern.hpp"
#include "base/text.hpp"
#include "executor/expansions.hpp"
#include "os/mapping.hpp"
#include "os/process.hpp"

namespace trimtab::core {
namespace {

namespace fs = std::filesystem;

bool is_file(const Path& path) {
  std::error_code ignored;
  return is_regular_file(path, ignored);
}

bool is_source(const Path& path) {
  static const Pattern name(R"((?i)\.(?:c|cc|cpp|cxx|cu|cl|hip|f|for|f\d\d|rs|go|zig|java|s)$)",
                            {});
  return name.last_match(path.string()).has_value();
}

bool is_part_of_a_build(const Path& path) {
  static const Pattern name(
      R"((?i)\.(?:h|hh|hpp|hxx|cuh|inc|inl|mk|cmake)$|^(?:(?:GNU)?makefile|CMakeLists\.txt|meson\.build|Cargo\.toml|go\.mod)$)",
      {});
  return is_source(path) || name.last_match(path.filename().string());
}

bool is_script(const Path& path) {
  static const Pattern name(R"((?i)\.(?:py|sh|bash|pl|rb|jl|r|m|lua|js|tcl|awk|jar)$)", {});
  return name.last_match(path.string()).has_value();
}

}  // namespace

CommandFiles::CommandFiles(const Instance& instance)
    : instance_(instance),
      target_(std::get<CommandTarget>(instance.problem().target)),
      folder_(instance.problem().folder),
      files_(folder_) {
  add_build();
  add_line(target_.run);
  add_line(target_.verify);
  if (target_.input) {
    for (const std::string& name : known_words(*target_.input)) files_.add(name);
  }
  for (const auto* generated : {&target_.build_files, &target_.run_files}) {
    for (const GeneratedFile& file : *generated)
      texts_[file.source.path] = files_.read(file.source.path);
  }
  for (const NamedFile& input : target_.inputs) {
    if (is_file(folder_ / input.path)) {
      files_.add(input.path);
    } else {
      add_tree(folder_ / input.path, input.where, false);
    }
  }
}

// None for a word that names one of our folders.
std::vector<std::string> CommandFiles::known_words(const Template& word) const {
  if (uses({word}, build_dir_name) || uses({word}, run_dir_name)) return {};
  return expansions(instance_, word);
}

void CommandFiles::add_program(const Template& word, bool may_be_built) {
  for (const std::string& program : known_words(word)) {
    const bool is_path = program.find('/') != std::string::npos;
    if (is_path && may_be_built) continue;
    const auto file = find_program(program, folder_);
    if (file && is_path) {
      files_.add(*file);
    } else if (file) {
      tools_[format("the program '{}'", program)] = digest_file(*file);
    } else if (!is_path || !target_.folder) {  // or else it may be in the command's own folder
      const bool is_here = is_file(folder_ / program);
      std::string fix =
          is_path ? "build it first, or mend the path" : "install it, or give its path";
      if (is_here)
        fix = is_path ? "make it executable, with chmod +x" : format("write ./{}", program);
      if (!is_here && program.find(' ') != std::string::npos)
        fix = "give each argument apart: no shell will split them";
      throw InputError(
          word.where(),
          format("cannot {} the program '{}'", is_here && is_path ? "run" : "find", program), fix);
    }
  }
}

// A program may stand behind a launcher, as in "mpirun ./app" or "python3 app.py".
void CommandFiles::add_line(const CommandLine& line) {
  if (line.empty()) return;
  const bool may_be_built = builds_in_place(target_);
  add_program(line.front(), may_be_built);
  for (std::size_t i = 1; i < line.size(); ++i) {
    if (line[i - 1].text() == "-o") continue;
    for (const std::string& word : known_words(line[i])) {
      if (!is_file(folder_ / word)) continue;
      // Some file systems mark every file as executable.
      const std::string start = try_read_file(folder_ / word, 4).value_or("");
      const bool is_program = start.starts_with("#!") || (start == "\177ELF" && !may_be_built);
      if (is_program || is_script(word) || is_source(word)) files_.add(word);
    }
  }
}

void CommandFiles::add_build() {
  if (target_.build.empty()) return;
  SourceSearch search{.folder = folder_};
  for (const CommandLine& step : target_.build) {
    for (std::size_t i = 1; i < step.size(); ++i) {
      if (step[i - 1].text() == "-o") continue;
      for (std::string& word : known_words(step[i])) {
        if (search.source.empty() && is_source(word) && is_file(folder_ / word))
          search.source = word;
        if (!word.empty()) search.flags.push_back(std::move(word));
      }
    }
  }
  if (!search.source.empty()) {
    files_ = sources_.emplace(search).files();
  } else if (target_.inputs.empty()) {
    add_tree(folder_, target_.build.front().front().where(), true);
  }
  for (const CommandLine& step : target_.build) {
    add_program(step.front(), builds_in_place(target_) && &step != &target_.build.front());
    for (const Template& word : std::span(step).subspan(1)) {
      for (const std::string& name : known_words(word)) {
        if (is_script(name) && is_file(folder_ / name)) files_.add(name);
      }
    }
  }
}

void CommandFiles::add_tree(const Path& root, const Location& where, bool only_sources) {
  constexpr std::size_t most_entries = 100'000;
  std::size_t count = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied,
                                              error);
       !error && entry != end(entry); entry.increment(error)) {
    if (++count > most_entries) {
      throw InputError(
          where,
          format("'{}' is past the limit of 100,000 files to watch for changes", root.string()),
          "list the files and folders that matter in 'inputs'");
    }
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name == "CMakeFiles" || name == "__pycache__") {
      entry.disable_recursion_pending();
    } else if (is_file(*entry) && (only_sources ? is_part_of_a_build(*entry)
                                                : name.find(".trimtab") == std::string::npos)) {
      files_.add(*entry);
    }
  }
}

Ingredients CommandFiles::ingredients() const {
  Ingredients ingredients = tools_;
  ingredients.insert(files_.digests().begin(), files_.digests().end());
  return ingredients;
}

// A build in the problem's own folder may write sources there.
void CommandFiles::require_unchanged() const {
  if (!builds_in_place(target_) || sources_ || !target_.inputs.empty()) files_.require_unchanged();
}

}  // namespace trimtab::core
