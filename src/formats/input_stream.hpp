#pragma once

#include <cstdint>
#include <future>
#include <memory>
#include <string>
#include <string_view>

#include "os/files.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name

namespace trimtab::core {

// A file's bytes in pieces, unpacked if it is gzipped, and less a UTF-8 byte-order mark.
// Throws an InputError if it cannot be read, if its gzip data is cut off or damaged, and past 8
// GiB.
class InputStream {
 public:
  explicit InputStream(Path file);
  InputStream(const InputStream&) = delete;
  InputStream& operator=(const InputStream&) = delete;
  ~InputStream() = default;

  // What the next `read` will give. At first, that is 64 KiB or more, or else the whole file.
  [[nodiscard]] std::string_view peek();
  // The next piece, valid until the next call; empty at the end. A NUL byte follows it in memory.
  [[nodiscard]] std::string_view read();
  [[nodiscard]] std::string read_rest();

  [[nodiscard]] bool is_gzipped() const { return is_gzipped_; }
  [[nodiscard]] const Path& file() const { return file_; }

 private:
  struct Close {
    void operator()(gzFile_s* handle) const noexcept;
  };

  void fill(std::string& piece);
  void advance();

  Path file_;
  std::unique_ptr<gzFile_s, Close> handle_;
  bool is_gzipped_ = false;
  std::uint64_t unpacked_ = 0;
  std::string piece_;
  bool is_piece_read_ = true;
  std::string next_piece_;
  std::future<void> unpacking_;  // fills next_piece_; last, so that it ends before the rest goes
};

}  // namespace trimtab::core
