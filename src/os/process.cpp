#include "os/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/text.hpp"

namespace trimtab::core {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> merged_environment(const Environment& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const auto& [name, value] : changes) {
    const std::string prefix = name + "=";
    std::erase_if(entries, [&](const std::string& entry) { return entry.starts_with(prefix); });
    entries.push_back(prefix + value);
  }
  return entries;
}

}  // namespace

Child spawn(const Command& command, int channel) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("make a pipe");
  Child child{.output = Descriptor(ends[0])};
  const Descriptor childs_end(ends[1]);
  auto words = command.words;
  auto environment = merged_environment(command.environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!command.shares_output) {
    posix_spawn_file_actions_adddup2(&actions, childs_end.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, childs_end.get(), STDERR_FILENO);
  }
  if (channel >= 0) posix_spawn_file_actions_adddup2(&actions, channel, channel_descriptor);
  if (!command.shares_input) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO,
                                     command.input.empty() ? "/dev/null" : command.input.c_str(),
                                     O_RDONLY, 0);
  }
  if (!command.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  }

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  const int group = command.leads_group ? POSIX_SPAWN_SETPGROUP : 0;
  const int session = channel >= 0 ? POSIX_SPAWN_SETSID : group;
  posix_spawnattr_setflags(
      &attributes, static_cast<short>(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | session));

  const auto word_pointers = pointers_to(words);
  const auto environment_pointers = pointers_to(environment);
  child.started = Clock::now();
  const int error = posix_spawnp(&child.id, words.front().c_str(), &actions, &attributes,
                                 word_pointers.data(), environment_pointers.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    errno = error;
    throw_errno("start '" + words.front() + "'");
  }
  return child;
}

std::pair<Descriptor, Descriptor> make_channel() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw_errno("make a socket");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool has_ended(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

int wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

std::string status_text(int status) {
  if (!WIFSIGNALED(status)) return format("exited with status {}", WEXITSTATUS(status));
  const int signal = WTERMSIG(status);
  if (sigabbrev_np(signal) == nullptr) return format("was killed by signal {}", signal);
  return format("was killed by SIG{} ({})", sigabbrev_np(signal), sigdescr_np(signal));
}

bool may_be_ended_from_outside(int status) {
  constexpr std::array signals = {SIGHUP, SIGINT, SIGKILL, SIGTERM};
  return WIFSIGNALED(status) && std::ranges::count(signals, WTERMSIG(status)) > 0;
}

Finished run_to_end(const Command& command) {
  constexpr std::size_t most_kept = std::size_t{1} << 20;
  const Child child = spawn(command);
  Finished finished;
  std::array<char, 4096> chunk{};
  // The end of the output is not waited for: a server that the child started may hold it open.
  constexpr int glance_ms = 20;
  for (bool ended = false;;) {
    pollfd output{child.output.get(), POLLIN, 0};
    if (poll(&output, 1, ended ? 0 : glance_ms) <= 0) {
      if (ended) break;
      ended = has_ended(child.id);
      continue;
    }
    const auto count = read(child.output.get(), chunk.data(), chunk.size());
    if (count <= 0) break;
    if (finished.output.size() < most_kept) finished.output.append(chunk.data(), count);
  }
  finished.status = wait_for(child.id);
  return finished;
}

std::optional<Path> find_program(const std::string& program, const Path& folder) {
  return find_program(program, folder, environment_variable("PATH").value_or("/usr/bin"));
}

std::optional<Path> find_program(const std::string& program, const Path& folder,
                                 const std::string& path) {
  const bool has_folder = program.find('/') != std::string::npos;
  for (const std::string& place : split(has_folder ? "." : path, ':')) {
    Path file = folder / place / program;
    std::error_code ignored;
    if (is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0) return file;
  }
  return std::nullopt;
}

}  // namespace trimtab::core
