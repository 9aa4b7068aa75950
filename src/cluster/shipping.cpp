#include "cluster/shipping.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "base/text.hpp"
#include "executor/expansions.hpp"
#include "os/mapping.hpp"

namespace trimtab::core {
namespace {

namespace fs = std::filesystem;

// They may be outputs, so they are no ingredients; but the program may need them.
std::vector<std::string> named_by(const CommandTarget& command, const Instance& instance) {
  std::vector<std::string> names;
  for (const auto& words : {build_templates(command), run_templates(command)}) {
    for (const Template& word : words) {
      if (uses({word}, build_dir_name) || uses({word}, run_dir_name)) continue;
      for (const std::string& text : expansions(instance, word))
        names.insert(names.end(), {text, text.substr(text.find('=') + 1)});
    }
  }
  // An absolute path would not lead to the copy.
  std::erase_if(names, [](const std::string& name) { return name.starts_with('/'); });
  return names;
}

}  // namespace

Manifest list_files(const Executor& executor) {
  const Problem& problem = executor.instance().problem();
  Manifest manifest{.working_folder = fs::current_path(), .problem_folder = problem.folder};
  std::vector<std::string> names;
  if (is_file(problem.file)) {
    manifest.problem_file =
        canonical(absolute(problem.file).parent_path()) / problem.file.filename();
    names.push_back(manifest.problem_file);
  }
  for (const auto& [name, text] : executor.ingredients()) names.push_back(name);
  if (const auto* command = std::get_if<CommandTarget>(&problem.target)) {
    std::ranges::move(named_by(*command, executor.instance()), std::back_inserter(names));
    manifest.is_written_to = !command->build.empty();
  }
  if (const auto* target = std::get_if<KernelTarget>(&problem.target))
    names.push_back(target->kernel.source.path);  // the ingredient has a link's target in its place

  std::set<Path> paths;
  for (const std::string& name : names) paths.insert((problem.folder / name).lexically_normal());
  for (const Path& path : paths) {
    if (!is_file(path)) continue;
    manifest.files.push_back(
        {path, digest_file(path), static_cast<unsigned>(status(path).permissions())});
  }
  return manifest;
}

bool needs_copy(const Manifest& manifest) {
  return manifest.is_written_to || fs::current_path() != manifest.working_folder ||
         std::ranges::any_of(manifest.files, [](const ShippedFile& file) {
           return digest_file(file.path) != file.digest;
         });
}

// In parts, so that no input is ever whole in memory.
void send_files(Link& link, const Manifest& manifest, const std::vector<std::size_t>& ranks,
                const StopFlag& stop) {
  constexpr std::streamsize part_size = 1 << 20;
  for (std::size_t i = 0; i < manifest.files.size() && !ranks.empty(); ++i) {
    for (std::ifstream file(manifest.files[i].path, std::ios::binary); file;) {
      stop.throw_if_raised();
      std::string bytes(part_size, '\0');
      bytes.resize(file.read(bytes.data(), part_size).gcount());
      const Message part = notices::FilePart{i, std::move(bytes)};
      for (const std::size_t rank : ranks) link.send(rank, part);
      link.flush();
    }
  }
}

Copy::Copy(const Manifest& manifest, const StopFlag& stop)
    : manifest_(manifest), lender_(stop), root_(lender_.for_run()) {
  create_directories(place_of(manifest.problem_folder));
}

void Copy::append(const notices::FilePart& part) const {
  const Path path = place_of(manifest_.files.at(part.file).path);
  create_directories(path.parent_path());
  if (std::ofstream file(path, std::ios::binary | std::ios::app);
      !(file << part.bytes << std::flush)) {
    throw InputError({}, format("cannot write '{}': {}", path.string(), errno_text()),
                     "set TMPDIR to a folder with room for the problem's files");
  }
}

void Copy::finish() const {
  for (const ShippedFile& file : manifest_.files) {
    const Path path = place_of(file.path);
    if (digest_file(path) != file.digest)
      throw InputError({file.path}, "this file changed while it was sent", "run the command again");
    permissions(path, static_cast<fs::perms>(file.permissions) | fs::perms::owner_read);
  }
}

}  // namespace trimtab::core
