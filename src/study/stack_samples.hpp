#pragma once

#include <vector>

#include "base/units.hpp"
#include "os/files.hpp"
#include "os/stop_flag.hpp"

namespace trimtab::core {

struct Frame {
  std::string module;    // its file's name; empty for code that has no file
  std::string function;  // empty if the module has no name for it
  std::uint64_t offset = 0;
};

// A stretch of one thread's running, in nanoseconds of the monotonic clock, and where it ended.
struct Stretch {
  std::uint64_t from = 0;
  std::uint64_t until = 0;
  std::vector<std::uint32_t> stack;  // positions in StackSamples::frames, the innermost first
};

struct StackSamples {
  std::size_t processes = 0;  // that were hooked
  std::vector<Frame> frames;
  std::vector<Stretch> stretches;
  Milliseconds held_up{0};  // summed over the threads that were ready, and had no core
};

// Reads what the sampler left in the folder.
[[nodiscard]] StackSamples read_stack_samples(const Path& folder, const StopFlag& stop);

}  // namespace trimtab::core
