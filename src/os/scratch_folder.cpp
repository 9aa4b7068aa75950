#include "os/scratch_folder.hpp"

#include <cstdlib>

namespace trimtab::core {

Path make_scratch_folder() {
  std::string name = Path(environment_variable("TMPDIR").value_or("/tmp")) / "trimtab-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw InputError(
        {}, "cannot make a folder in '" + Path(name).parent_path().string() + "': " + errno_text(),
        "free some space or set TMPDIR, and run the same command");
  }
  return absolute(Path(name));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

}  // namespace trimtab::core
