#pragma once

#include <map>
#include <vector>

#include "os/files.hpp"

namespace trimtab::core {

// Hears of the files that this machine writes under a folder, even those that are soon removed.
// It covers the first thousand folders that are not hidden.
class WriteWatch {
 public:
  explicit WriteWatch(const Path& root);

  // Since the last call, by their path from the root. A new folder ends in a slash.
  [[nodiscard]] std::vector<Path> take();

 private:
  Descriptor events_;
  std::map<int, Path> folders_;
};

}  // namespace trimtab::core
