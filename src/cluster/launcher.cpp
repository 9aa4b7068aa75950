#include "cluster/launcher.hpp"

#include <sched.h>
#include <unistd.h>

#include <cstdlib>

#include "base/pattern.hpp"
#include "base/value.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"

namespace trimtab::core {
namespace {

constexpr const char* mpiruns_size = "OMPI_COMM_WORLD_SIZE";

std::optional<std::size_t> number_in(const char* variable) {
  const auto number = to_number(parse_value(environment_variable(variable).value_or("")));
  return number && *number >= 0 ? std::optional(static_cast<std::size_t>(*number)) : std::nullopt;
}

// The nearest ancestor that is not itself a rank, as a wrapper script is.
pid_t launcher() {
  const Pattern parent(R"((?m)^PPid:\s*(\d+))", {});
  for (pid_t id = getppid();;) {
    const Path folder = Path("/proc") / std::to_string(id);
    const std::string variables = try_read_file(folder / "environ").value_or("");
    const auto next = parent.last_match(try_read_file(folder / "status").value_or(""));
    if (!next || variables.find(mpiruns_size) == std::string::npos) return id;
    id = std::stoi(*next);
  }
}

}  // namespace

std::size_t launched_rank() {
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
    if (const auto rank = number_in(variable)) return *rank;
  }
  return 0;
}

std::size_t ranks_under_mpirun() { return number_in(mpiruns_size).value_or(1); }

void leave_launchers_job() {
  if (!number_in(mpiruns_size) && !number_in("PMIX_RANK") && !number_in("PMI_RANK")) return;
  const Pattern launchers(
      R"(^(?:PMI_|PMIX_(?!MCA_)|PRTE_(?!MCA_)|OMPI_(?:COMM_|UNIVERSE_|WORLD_|APP_CTX|NUM_APP|FIRST_RANKS|FILE_LOCATION|ARGV|COMMAND)"
      R"(|MCA_(?:orte_|ess|pmix$|initial_wdir|num_procs|mpi_oversubscribe|shmem_RUNTIME))))",
      {});
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    names.emplace_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : names) {
    if (launchers.last_match(name)) unsetenv(name.c_str());
  }
}

std::string node_identity() {
  return try_read_file("/proc/sys/kernel/random/boot_id").value_or(host_name());
}

// mpirun binds a rank to one core or one socket, and itself keeps all that the job may use.
std::vector<int> granted_cores() {
  cpu_set_t own{};
  cpu_set_t launchers{};
  sched_getaffinity(0, sizeof own, &own);
  if (number_in(mpiruns_size)) sched_getaffinity(launcher(), sizeof launchers, &launchers);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &own) || CPU_ISSET(core, &launchers)) cores.push_back(core);
  }
  return cores;
}

// The kernel keeps it within our cgroup, so a refusal only leaves it as it was.
void run_on(const std::vector<int>& cores) {
  cpu_set_t set{};
  for (const int core : cores) CPU_SET(core, &set);
  sched_setaffinity(0, sizeof set, &set);
}

}  // namespace trimtab::core
