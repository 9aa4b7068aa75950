#pragma once

#include "formats/json_writer.hpp"
#include "results/figures.hpp"

namespace trimtab::core {

// Programs rely on these fields (docs/commands.md). Add to them, and never change one.

void write_trial(JsonWriter& json, const Tuning& tuning, const Figures& figures,
                 const Trial& trial);

// These two write into an object that the caller has opened.
void write_trial_fields(JsonWriter& json, const Tuning& tuning, const Figures& figures,
                        const Trial& trial);
void write_summary_fields(JsonWriter& json, const Results& results);

}  // namespace trimtab::core
