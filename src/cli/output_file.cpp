#include "cli/output_file.hpp"

#include "formats/draft_file.hpp"
#include "study/load_results.hpp"

namespace trimtab::cli {

using core::InputError;
using core::Path;

void check_output(const std::string& command, const Path& output,
                  const std::vector<std::string>& inputs) {
  if (output.empty()) throw InputError({command}, "no output is named", "add -o FILE");
  const auto refuse = [&](const char* cause) {
    throw InputError({output}, cause, "name another file with -o; nothing has been written");
  };
  std::error_code ignored;
  if (!exists(output, ignored)) return;
  for (const std::string& input : inputs) {
    if (equivalent(output, input, ignored)) refuse("the output would replace the input");
  }
  if (!is_regular_file(output, ignored)) refuse("the output is not a plain file");
  if (core::is_store(output)) refuse("the output would replace a store");
}

void save(const Path& output, std::string_view text) {
  std::error_code unresolved;
  Path target = canonical(output, unresolved);  // a link stays, and its file is replaced
  if (unresolved) target = output;
  core::DraftFile draft(target.has_parent_path() ? target.parent_path() : ".", output);
  if (output.extension() == ".gz") {
    draft.append_gzipped(text);
  } else {
    draft.append(text);
  }
  draft.publish(target);
}

}  // namespace trimtab::cli
