#include "cli/output_file.hpp"

#include "formats/draft_file.hpp"
#include "formats/problem_file.hpp"
#include "study/load_results.hpp"

namespace trimtab::cli {

using core::InputError;
using core::Path;

namespace {

// A link stays, and its file is replaced.
Path target_of(const Path& output) {
  std::error_code unresolved;
  const Path target = canonical(output, unresolved);
  return unresolved ? absolute(output) : target;
}

}  // namespace

void check_output(const std::string& command, const Path& output,
                  const std::vector<std::string>& inputs) {
  if (output.empty()) throw InputError({command}, "no output is named", "add -o FILE");
  const auto refuse = [&](const char* cause) {
    throw InputError({output}, cause, "name another file with -o; nothing has been written");
  };
  const core::DraftFile proof_of_access(target_of(output).parent_path(), output);
  std::error_code ignored;
  if (!exists(output, ignored)) return;
  for (const std::string& input : inputs) {
    if (equivalent(output, input, ignored)) refuse("the output would replace the input");
  }
  if (!is_regular_file(output, ignored)) refuse("the output is not a plain file");
  if (core::is_store(output)) refuse("the output would replace a store");
  if (core::names_source_code(output) || output.extension() == ".toml")
    refuse("the output would replace source code or a problem");
}

void save(const Path& output, std::string_view text) {
  const Path target = target_of(output);
  core::DraftFile draft(target.parent_path(), output);
  if (output.extension() == ".gz") {
    draft.append_gzipped(text);
  } else {
    draft.append(text);
  }
  draft.publish(target);
}

}  // namespace trimtab::cli
