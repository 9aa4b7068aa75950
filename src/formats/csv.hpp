#pragma once

#include <string>

#include "formats/input_stream.hpp"
#include "formats/load_options.hpp"
#include "results/results.hpp"

namespace trimtab::core {

// Reads a table of measurements, or what write_csv wrote; docs/tables.md has the rules. The
// objectives are set. Throws an InputError for a file that is damaged or ambiguous.
[[nodiscard]] Results read_csv(InputStream& input, const Path& file, LoadOptions options);

// One row for each trial, in the layout of formats/csv_export.hpp.
[[nodiscard]] std::string write_csv(const Results& results);

}  // namespace trimtab::core
