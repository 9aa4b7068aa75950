#pragma once

#include "analysis/effects.hpp"
#include "analysis/pareto.hpp"
#include "formats/json_writer.hpp"

namespace trimtab::core {

// Programs rely on these fields (docs/analysis.md). Add to them, and never change one.

// One object for each term, into an array that the caller has opened.
void write_effects(JsonWriter& json, const Effects& effects);
// One object about the fit as a whole.
void write_fit(JsonWriter& json, const Effects& effects);

// The array of the front's points.
void write_front(JsonWriter& json, const Tuning& tuning, const Front& front);
// One object, or null.
void write_front_point(JsonWriter& json, const Tuning& tuning,
                       const std::optional<FrontPoint>& point);

}  // namespace trimtab::core
