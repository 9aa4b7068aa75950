#include "backends/cpp/compiler.hpp"

#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "backends/cpp/entry_point.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "measure/evidence.hpp"
#include "os/mapping.hpp"

namespace trimtab::core {
namespace {

Finished call(const BuildJob& job, const std::vector<std::string>& arguments) {
  // Plain quotes and English, so that logs read the same everywhere and can be searched.
  Command command{job.compiler, job.folder, {{"LC_ALL", "C"}}};
  command.words.insert(command.words.end(), arguments.begin(), arguments.end());
  return run_to_end(command);
}

std::vector<std::string> system_include_folders(const BuildJob& job) {
  const char* language = job.language == Language::c ? "c" : "c++";
  std::vector<std::string> folders;
  bool in_list = false;
  for (const auto& line :
       split(call(job, {"-E", "-v", "-x", language, "/dev/null"}).output, '\n')) {
    if (line.starts_with("End of search list")) break;
    if (in_list) folders.push_back(Path(job.folder) / line);
    in_list |= line.starts_with("#include <...> search starts here");
  }
  return folders;
}

[[noreturn]] void throw_no_room(const Path& scratch, const std::string& reason) {
  throw InputError(
      {}, format("the compiler cannot write in '{}': {}", scratch.parent_path().string(), reason),
      "free some space or set TMPDIR, and run the same command to resume");
}

// A full disk says nothing about the variant, so it must not be stored as its outcome.
void require_room(const Finished& finished, const Path& scratch) {
  for (const char* reason :
       {"No space left on device", "Disk quota exceeded", "File size limit exceeded"}) {
    if (finished.output.find(reason) != std::string::npos) throw_no_room(scratch, reason);
  }
  if (WIFSIGNALED(finished.status) && WTERMSIG(finished.status) == SIGXFSZ) {
    throw_no_room(scratch, "File size limit exceeded");
  }
}

// The scratch folder's name differs between workers, and equal failures should have equal logs.
std::string without_folder(std::string log, const Path& folder) {
  const std::string prefix = folder / "";
  for (auto at = log.find(prefix); at != std::string::npos; at = log.find(prefix, at)) {
    log.erase(at, prefix.size());
  }
  return log;
}

}  // namespace

CompilerInfo probe_host_compiler(const BuildJob& job) {
  if (!find_program(job.compiler.front(), job.folder)) {
    throw InputError({}, format("cannot find the compiler '{}'", job.compiler.front()),
                     format("install it, or name another with `compiler` or ${}",
                            job.language == Language::c ? "CC" : "CXX"));
  }
  const std::string version = call(job, {"--version"}).output;
  std::vector<std::string> identity = {version};
  for (const std::string& word : job.compiler) {  // a wrapper may change while its version does not
    if (const auto file = find_program(word, job.folder)) identity.push_back(digest_file(*file));
  }
  return {version.substr(0, version.find('\n')), digest_parts(identity),
          system_include_folders(job)};
}

Built compile_for_host(const BuildJob& job) {
  const Path scratch = std::filesystem::temp_directory_path();
  const Path entry =
      scratch / (job.language == Language::c ? "trimtab_call.c" : "trimtab_call.cpp");
  const Path library = scratch / "variant.so";
  std::filesystem::remove(library);
  if (!write_file(entry, entry_point_source(job))) throw_no_room(scratch, errno_text());

  // -Bsymbolic keeps a function called `select` or `index` from resolving to the C library's.
  std::vector<std::string> arguments = {"-O3",     "-fPIC", "-shared", "-pthread", "-Wl,-Bsymbolic",
                                        "-iquote", "."};
  for (const std::string& macro : job.macros) arguments.push_back("-D" + macro);
  arguments.push_back(entry);
  arguments.insert(arguments.end(), job.flags.begin(), job.flags.end());  // libraries come late
  arguments.insert(arguments.end(), {"-lm", "-o", library});

  const Finished finished = call(job, arguments);
  if (auto mismatch = mismatched_buffer(finished.output))
    return {.failure = Failure{Outcome::compile_failed, std::move(*mismatch)}};
  if (auto binary = finished.status == 0 ? try_read_file(library) : std::nullopt) {
    return {.binary = std::move(*binary)};
  }
  require_room(finished, scratch);
  if (may_be_ended_from_outside(finished.status) ||
      finished.output.find("Terminated signal") != std::string::npos) {
    std::this_thread::sleep_for(Seconds(1));  // if the whole job is being ended, this is no failure
  }
  const std::string log = shortened_log(without_folder(finished.output, scratch));
  const std::string ending =
      finished.status == 0 ? "wrote no output" : status_text(finished.status);
  return {.failure =
              Failure{Outcome::compile_failed, log.empty() ? "the compiler " + ending : log}};
}

}  // namespace trimtab::core
