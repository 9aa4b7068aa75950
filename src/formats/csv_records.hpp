#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/input_stream.hpp"

namespace trimtab::core {

struct CsvRecord {
  std::vector<std::string> cells;  // less their quotes, and the blanks outside those
  std::size_t line = 0;            // where it starts
  bool starts_with_hash = false;   // outside quotes, so it may be a comment
  bool ends_in_newline = false;
};

// Splits text into records as RFC 4180 does, with any separator and any kind of line end. A quote
// in the middle of a cell is an ordinary character.
class CsvRecords {
 public:
  CsvRecords(InputStream& input, char separator);
  CsvRecords(std::string_view text, char separator);

  // False at the end. Throws an InputError for a quote that is not closed, and for a NUL byte.
  bool next(CsvRecord& record);
  // The same, for what may be a title, in which text may follow a closing quote.
  bool next_loosely(CsvRecord& record);

 private:
  static constexpr int end_of_text = -1;

  int peek();
  char take();
  [[nodiscard]] bool at_end_of_cell();
  void skip_blanks();
  void read_plain(std::string& cell);
  void read_quoted(std::string& cell, std::size_t column);

  InputStream* input_ = nullptr;
  std::string file_;
  std::string_view piece_;
  char separator_;
  std::size_t line_ = 1;
  bool is_loose_ = false;
};

}  // namespace trimtab::core
