#pragma once

// A command under mpirun, where every rank is given the same words and only rank 0 may answer.

#include "cli/command.hpp"
#include "cluster/team.hpp"

namespace trimtab::cli {

// With --mpi, rank 0 runs `lead`, and the others serve it with the problem that `read` gives.
// Without, it is just `lead`, with no world.
[[nodiscard]] ExitStatus on_every_rank(
    const Arguments& arguments,
    const std::function<ExitStatus(const Arguments&, core::World*)>& lead,
    const std::function<core::Problem(const Arguments&)>& read);

}  // namespace trimtab::cli
