#pragma once

#include "energy/meter.hpp"
#include "executor/build_pool.hpp"
#include "executor/compilers.hpp"
#include "executor/device_worker.hpp"
#include "executor/executor.hpp"
#include "executor/program_folders.hpp"

namespace trimtab::core {

[[nodiscard]] std::shared_ptr<BuildPool> open_pool(const ExecutorOptions& options,
                                                   const StopFlag& stop);

// What a problem's executors share, one size after another: its builds and its devices.
class Workshop {
 public:
  // With no `shared` pool, it has one of its own.
  Workshop(const Path& folder, const ExecutorOptions& options, const StopFlag& stop,
           std::shared_ptr<BuildPool> shared = nullptr);

  // The first kind of device that is asked for is the target's, which the options choose.
  [[nodiscard]] DeviceWorker& worker_for(Language language);

  // Null if the problem has no meters. Throws if one is missing.
  [[nodiscard]] EnergyMeter* meter_for(const Problem& problem, const DeviceInfo& device);
  // The UUID of that device if it is a GPU, and otherwise of CUDA's first.
  [[nodiscard]] std::string gpu_beside(const DeviceInfo& device) const;

  const StopFlag& stop;
  Compilers compilers;
  ProgramFolders program_folders;  // before the pool, whose builds write there
  std::shared_ptr<BuildPool> pool;

 private:
  [[nodiscard]] std::string cuda_uuid(const std::string& id) const;

  Path folder_;
  std::string device_;
  std::map<Language, DeviceWorker> workers_;
  std::optional<EnergyMeter> meter_;
};

}  // namespace trimtab::core
