#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "formats/csv_cells.hpp"
#include "formats/csv_table.hpp"

// What the cells of a column mean when they are taken together.

namespace trimtab::core {

struct CellAt {
  std::string_view text;
  std::size_t row = 0;
};

struct ColumnSurvey {
  const CsvColumn* column = nullptr;
  std::size_t numbers = 0;
  std::size_t texts = 0;  // not counting missing values and failure words
  bool has_plain_integers = false;
  // The first cell of each kind.
  std::optional<CellAt> text;
  std::optional<CellAt> empty;
  std::optional<CellAt> needs_point;  // 1.5
  std::optional<CellAt> needs_comma;  // 1,5
  std::optional<CellAt> ambiguous;    // 1.234 or 1,234
};

[[nodiscard]] ColumnSurvey survey_column(const CsvTable& table, const CsvColumn& column);

// A file has one decimal mark, and the first column with evidence of it decides. With none, the
// mark that is usual with the separator is taken, with a note; or else the file is refused.
[[nodiscard]] DecimalMark find_decimal_mark(CsvTable& table, std::span<const ColumnSurvey> surveys);

// NaN for a missing value or a failure word. Throws an InputError for other text.
[[nodiscard]] double read_measure(const CsvTable& table, const CsvColumn& column, CellAt cell,
                                  DecimalMark mark);

}  // namespace trimtab::core
