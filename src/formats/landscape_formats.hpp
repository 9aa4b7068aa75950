#pragma once

#include <span>
#include <string>

#include "analysis/analyses.hpp"
#include "formats/json_writer.hpp"

namespace trimtab::core {

// `files` says where each context came from.

// One object. Programs rely on its fields (docs/analyze.md). Add to them, and never change one.
void write_analyses(JsonWriter& json, const Analyses& analyses, std::span<const std::string> files);

[[nodiscard]] std::string analyses_text(const Analyses& analyses,
                                        std::span<const std::string> files);

}  // namespace trimtab::core
