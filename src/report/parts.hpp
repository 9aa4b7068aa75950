#pragma once

// The parts of a report's data. Each writes fields into an object that the caller has opened.

#include "analysis/landscape.hpp"
#include "formats/json_writer.hpp"
#include "report/report.hpp"

namespace trimtab::core {

// "gemm on NVIDIA H100, n=2048".
[[nodiscard]] std::string title_of(const Tuning& tuning);

// The winner, its rivals and the machine, in the terminal's words.
void write_answer(JsonWriter& json, const std::string& file, const Tuning& tuning);
// Every trial, as columns; and the failures by their cause.
void write_trials(JsonWriter& json, const Tuning& tuning);
// The distribution, the importances, and where there are such, the front and the main effects.
void write_findings(JsonWriter& json, const Landscape& landscape);

// Whether it is one of the searches that `compare` stored.
[[nodiscard]] bool is_compared_search(const Tuning& tuning);
// An object for each problem among those searches, into an array. A file is a tuner.
void write_contests(JsonWriter& json, const ReportInputs& inputs);

}  // namespace trimtab::core
