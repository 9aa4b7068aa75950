#include "backends/cuda/backend.hpp"

#include "backends/cuda/gpu_device.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "base/text.hpp"

namespace trimtab::core {
namespace {

std::optional<Failure> refuse(const Launch& launch, const DeviceLimits& limits) {
  const auto outside = [](std::string_view what, std::int64_t value, std::int64_t least,
                          std::int64_t most) -> std::optional<Failure> {
    if (value >= least && value <= most) return std::nullopt;
    return Failure{Outcome::launch_failed,
                   format("{} is {}, and the device allows {} to {}", what, value, least, most)};
  };
  for (std::size_t i = 0; i < 3; ++i) {
    const char axis = "xyz"[i];
    if (auto failure = outside(format("block.{}", axis), launch.block[i], 1, limits.max_block[i])) {
      return failure;
    }
    if (auto failure = outside(format("grid.{}", axis), launch.grid[i], 1, limits.max_grid[i])) {
      return failure;
    }
  }
  const std::int64_t threads = launch.block[0] * launch.block[1] * launch.block[2];
  if (auto failure =
          outside("the number of threads in a block", threads, 1, limits.max_threads_per_block)) {
    return failure;
  }
  return outside("dynamic shared memory, in bytes,", launch.shared_memory, 0,
                 limits.max_shared_memory_per_block);
}

}  // namespace

const Backend& cuda_backend() {
  static const Backend backend{
      .name = "cuda",
      .pace = {.first_run_excess = Milliseconds(0.1), .free_time = Milliseconds(0.3)},
      .probe_compiler = probe_nvrtc,
      .own_source = nvrtc_main_file,
      .compile = compile_with_nvrtc,
      .list_devices = list_gpus,
      .open_device = open_gpu,
      .refuse = refuse};
  return backend;
}

}  // namespace trimtab::core
