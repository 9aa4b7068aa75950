#pragma once

// What `evaluate` and `compare` share: a PROBLEM that may also be a recording.

#include "cli/command.hpp"
#include "study/subject.hpp"

namespace trimtab::cli {

// PROBLEM comes first.
[[nodiscard]] std::vector<Option> subject_options();

[[nodiscard]] std::unique_ptr<core::Subject> open_subject(Arguments arguments,
                                                          const std::string& file);

}  // namespace trimtab::cli
