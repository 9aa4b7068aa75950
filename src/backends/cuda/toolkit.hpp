#pragma once

// What NVRTC and nvcc share.

#include <span>

#include "measure/plan.hpp"

namespace trimtab::core {

// The toolkits that $CUDA_HOME and $CUDA_PATH name.
[[nodiscard]] std::vector<Path> named_toolkits();
inline constexpr const char* usual_toolkit = "/usr/local/cuda";

[[nodiscard]] std::vector<std::string> include_folders_of(const Path& toolkit);

// The flag for the job's device, unless its own flags name a target.
void add_architecture(const BuildJob& job, std::vector<std::string>& options);

// From the log of `ptxas -v`: the most that any of `kernels` takes, or of all if none is named.
[[nodiscard]] Usage read_usage(std::string_view log, std::span<const std::string> kernels);

}  // namespace trimtab::core
