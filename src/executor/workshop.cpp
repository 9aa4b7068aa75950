#include "executor/workshop.hpp"

#include "executor/backends.hpp"
#include "os/machine.hpp"

namespace trimtab::core {

Workshop::Workshop(const Path& folder, const ExecutorOptions& options, const StopFlag& stop)
    : stop(stop),
      compilers(folder, stop),
      program_folders(stop),
      pool(options.jobs > 0 ? options.jobs : core_count(), options.compile_limit(), stop),
      folder_(folder),
      device_(options.device) {}

DeviceWorker& Workshop::worker_for(Language language) {
  const std::string choice = workers_.empty() ? device_ : "";
  return workers_.try_emplace(backend_for(language).device_kind, language, folder_, choice, stop)
      .first->second;
}

}  // namespace trimtab::core
