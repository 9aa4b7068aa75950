#include "os/installed.hpp"

#include "base/text.hpp"

namespace trimtab::core {

Path installed_folder(const std::string& name) {
  std::error_code ignored;
  const Path program = std::filesystem::read_symlink("/proc/self/exe", ignored);  // in lib/trimtab
  const Path installed = (program / "../../../share/trimtab" / name).lexically_normal();
  for (const Path& folder : {installed, Path(TRIMTAB_CHECKOUT) / name}) {
    if (is_directory(folder, ignored)) return folder;
  }
  throw InputError({}, format("cannot find '{}'", installed.string()),
                   format("install with cmake --install, or copy the folder '{}' there", name));
}

}  // namespace trimtab::core
