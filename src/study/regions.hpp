#pragma once

#include "base/region_table.hpp"
#include "base/units.hpp"
#include "os/process.hpp"
#include "os/stop_flag.hpp"
#include "problem/problem.hpp"
#include "results/trial.hpp"

namespace trimtab::core {

// A parallel region of a program, over all the processes of one run.
struct Region {
  std::string id;      // as the hook knows it
  std::string name;    // an identifier, and no other region's
  std::string title;   // for people
  std::string kind;    // "openmp", "kokkos", "marked", "mpi", "cuda_kernel" or "cuda_copy"
  std::string place;   // "file:line", where the program has debug information
  std::string module;  // the file that holds its code, if that is known
  std::uint64_t calls = 0;
  Milliseconds time{0};
  std::int64_t threads = 0;  // of its team, if that is ours to choose
};

struct RegionLog {
  std::vector<Region> regions;  // in the order in which they were first entered
  Milliseconds switch_cost{0};  // to the low level and back
  std::size_t ranks = 0;        // processes that started MPI
  Milliseconds ranks_time{0};   // summed over those, between MPI's start and its end
  std::vector<std::string> notes;
};

// What loads a hook, "regions" or "assess", into a program. Throws if the library is missing.
[[nodiscard]] Environment hook_environment(std::string_view hook);
// Gives a command's problem these variables. Unless they are templates, their braces stay.
void add_variables(Problem& problem, const Environment& variables, bool are_templates);
// Throws for a trial of the unchanged program that failed.
void require_success(const Trial& trial);

// Reads the tables that a run left in the folder, and names the regions.
[[nodiscard]] RegionLog read_region_log(const Path& folder, const StopFlag& stop);

}  // namespace trimtab::core
