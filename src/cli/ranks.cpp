#include "cli/ranks.hpp"

#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "cluster/follower.hpp"
#include "cluster/launcher.hpp"
#include "cluster/world.hpp"

namespace trimtab::cli {

ExitStatus on_every_rank(const Arguments& arguments,
                         const std::function<ExitStatus(const Arguments&, core::World*)>& lead,
                         const std::function<core::Problem(const Arguments&)>& read) {
  const bool is_first = core::launched_rank() == 0;
  if (!arguments.has("--mpi")) {
    const std::size_t ranks = core::ranks_under_mpirun();
    if (ranks > 1 && !is_first) return ExitStatus::done;
    if (ranks > 1) {
      throw core::InputError(
          {"trimtab tune"},
          core::format(
              "mpirun started {} ranks, which would each tune alone and disturb the others", ranks),
          "add --mpi; or, to tune an MPI program, put mpirun in its command");
    }
    core::leave_launchers_job();
    return lead(arguments, nullptr);
  }

  std::optional<core::Link> link;
  try {
    link.emplace();
  } catch (const core::InputError&) {
    // Rank 0 most likely lacks MPI too. If not, the launcher tells of a rank that left early.
    if (is_first) throw;
    return ExitStatus::done;
  }
  const core::StopFlag& stop = stop_on_signals();
  if (link->rank() == 0) {
    core::World world(*link, stop);
    return lead(arguments, &world);
  }
  const auto read_here = [&](const core::Path& file) {
    Arguments own = arguments;
    if (!file.empty()) own.words["PROBLEM"] = {file};
    return read(own);
  };
  core::follow(*link, read_here, stop);
  return ExitStatus::done;
}

}  // namespace trimtab::cli
