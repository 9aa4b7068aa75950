#pragma once

#include "os/files.hpp"
#include "results/assessment.hpp"

namespace trimtab::core {

// `before` may be null. Programs rely on the JSON's fields (docs/assess.md), and users keep it as
// the saved form. Add to them, and never change one.
[[nodiscard]] std::string assessment_json(const Assessment& assessment, const Assessment* before);
[[nodiscard]] std::string assessment_text(const Assessment& assessment, const Assessment* before);

// By how the file starts.
[[nodiscard]] bool is_assessment(const Path& file);
// The time, the cores, the hotspots and the notes of a saved one.
[[nodiscard]] Assessment read_assessment(const Path& file);

}  // namespace trimtab::core
