#include "backends/cuda/toolkit.hpp"

#include <algorithm>

#include "base/pattern.hpp"
#include "base/text.hpp"

namespace trimtab::core {

std::vector<Path> named_toolkits() {
  std::vector<Path> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto root = environment_variable(variable)) roots.emplace_back(*root);
  }
  return roots;
}

std::vector<std::string> include_folders_of(const Path& toolkit) {
  std::vector<std::string> folders;
  for (const char* name : {"include", "include/cccl"}) {
    std::error_code ignored;
    if (is_directory(toolkit / name, ignored)) folders.push_back(toolkit / name);
  }
  return folders;
}

void add_architecture(const BuildJob& job, std::vector<std::string>& options) {
  const auto names_target = [](const std::string& flag) {
    return flag.starts_with("-arch") || flag.starts_with("--gpu-architecture") ||
           flag.starts_with("-gencode") || flag.starts_with("--generate-code");
  };
  if (std::ranges::none_of(job.flags, names_target))
    options.push_back("--gpu-architecture=" + job.architecture);
}

Usage read_usage(std::string_view log, std::span<const std::string> kernels) {
  static const Pattern entry("Compiling entry function '([^']+)'", {});
  static const Pattern registers("Used ([0-9]+) registers", {});
  static const Pattern spills("([0-9]+) bytes spill stores", {});
  Usage usage;
  bool counts = kernels.empty();
  for (const std::string& line : split(log, '\n')) {
    if (const auto name = entry.last_match(line))
      counts = kernels.empty() || std::ranges::count(kernels, *name) > 0;
    const auto raise = [&](std::int64_t& most, const Pattern& pattern) {
      if (const auto number = pattern.last_match(line); number && counts)
        most = std::max<std::int64_t>(most, std::stoll(*number));
    };
    raise(usage.registers, registers);
    raise(usage.spilled_bytes, spills);
  }
  return usage;
}

}  // namespace trimtab::core
