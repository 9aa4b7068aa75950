#pragma once

#include "base/region_table.hpp"
#include "base/units.hpp"
#include "os/process.hpp"
#include "os/stop_flag.hpp"

namespace trimtab::core {

// A parallel region of a program, over all the processes of one run.
struct Region {
  std::string id;     // as the hook knows it
  std::string name;   // an identifier, and no other region's
  std::string kind;   // "openmp", "kokkos" or "marked"
  std::string place;  // "file:line", where the program has debug information
  std::uint64_t calls = 0;
  Milliseconds time{0};
  std::int64_t threads = 0;  // of its team, if that is ours to choose
};

struct RegionLog {
  std::vector<Region> regions;  // in the order in which they were first entered
  Milliseconds switch_cost{0};  // to the low level and back
  std::vector<std::string> notes;
};

// What loads the hook into a program. Throws if the library is missing.
[[nodiscard]] Environment hook_environment();

// Reads the tables that a run left in the folder, and names the regions.
[[nodiscard]] RegionLog read_region_log(const Path& folder, const StopFlag& stop);

}  // namespace trimtab::core
