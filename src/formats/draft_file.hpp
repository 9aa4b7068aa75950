#pragma once

#include <string_view>

#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace trimtab::core {

// A new file of a name of its own, which is removed again unless it is published.
class DraftFile {
 public:
  // `purpose` is the file that errors name.
  DraftFile(const Path& folder, Path purpose);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile();

  [[nodiscard]] const Path& path() const { return path_; }
  void append(std::string_view bytes);
  void append_gzipped(std::string_view bytes);
  // Takes the place of `target` in one step, so that a failure leaves that as it was.
  void publish(const Path& target);

 private:
  [[noreturn]] void fail() const;

  Path purpose_;
  Path path_;
  Descriptor descriptor_;
};

}  // namespace trimtab::core
