#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/units.hpp"
#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace trimtab::core {

using Environment = std::vector<std::pair<std::string, std::string>>;

struct Command {
  std::vector<std::string> words;  // never seen by a shell
  Path folder;                     // empty for the current one
  Environment environment;         // on top of ours
  Path input;                      // the file that is its stdin; empty for none
  bool shares_input = false;       // it reads our stdin
  bool shares_output = false;      // it prints where we do, and not to Child::output
  bool leads_group = false;        // so that a signal to its group spares us
};

// Where a child finds the `channel` that it was started with.
inline constexpr int channel_descriptor = 3;

struct Child {
  pid_t id = 0;
  Descriptor output;  // its stdout and stderr together
  Clock::time_point started;
};

// A child with a `channel` gets a session of its own, out of the reach of the terminal's Ctrl-C.
// Throws if the program cannot be started.
[[nodiscard]] Child spawn(const Command& command, int channel = -1);

// A connected pair of sockets.
[[nodiscard]] std::pair<Descriptor, Descriptor> make_channel();

// It does not wait, and leaves the status to be had.
[[nodiscard]] bool has_ended(pid_t child);
// The status as waitpid gives it.
int wait_for(pid_t child);
// "exited with status 3", "was killed by SIGSEGV (Segmentation fault)".
[[nodiscard]] std::string status_text(int status);

// By a signal that people and batch systems send, rather than one that a fault raises.
[[nodiscard]] bool may_be_ended_from_outside(int status);

struct Finished {
  int status = 0;
  std::string output;  // the first MiB
};
[[nodiscard]] Finished run_to_end(const Command& command);

// The file that would run for `program` from `folder`.
[[nodiscard]] std::optional<Path> find_program(const std::string& program, const Path& folder);
// The same, where $PATH is `path`.
[[nodiscard]] std::optional<Path> find_program(const std::string& program, const Path& folder,
                                               const std::string& path);

}  // namespace trimtab::core
