#include "measure/host_function.hpp"

#include "base/text.hpp"
#include "measure/backend.hpp"
#include "os/library.hpp"

namespace trimtab::core {

HostFunction::HostFunction(const std::string& binary) {
  // It stays open, because the loader would take a second file with the same number for the first.
  static std::vector<MemoryFile> files;
  const std::string path = files.emplace_back(binary).path;
  const auto library = Library::open(path);
  if (!library) {
    std::string reason = Library::last_error();
    if (reason.starts_with(path)) reason.erase(0, path.size() + 2);
    throw VariantFailed(Outcome::launch_failed, "the binary could not be loaded: " + reason);
  }
  library->bind(entry_, host_entry_name);
}

}  // namespace trimtab::core
