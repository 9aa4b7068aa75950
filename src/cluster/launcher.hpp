#pragma once

// What mpirun or srun has done to this process.

#include <cstddef>
#include <string>
#include <vector>

namespace trimtab::core {

// From the environment, so they need no MPI. Without a launcher they are 0 and 1.
[[nodiscard]] std::size_t launched_rank();
[[nodiscard]] std::size_t ranks_under_mpirun();

// Removes the variables by which a program that we start would take itself for this rank.
// The user's own settings of MPI stay.
void leave_launchers_job();

// Equal for processes under one running kernel, whatever their containers call the host.
[[nodiscard]] std::string node_identity();

// The cores that this rank brings to its node: its own, and under mpirun those of the allocation.
[[nodiscard]] std::vector<int> granted_cores();
// For this thread, and the threads and processes that it starts from now on.
void run_on(const std::vector<int>& cores);

}  // namespace trimtab::core
