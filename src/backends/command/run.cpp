#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "backends/command/program.hpp"
#include "base/pattern.hpp"
#include "base/text.hpp"
#include "os/warden.hpp"

namespace trimtab::core {
namespace {

// Holds a window of a program's output, and searches what passes through it. Output that fits is
// searched only after the program has ended, and so costs the program nothing.
class OutputWindow {
 public:
  explicit OutputWindow(const std::vector<std::string>& patterns) : matches_(patterns.size()) {
    for (const std::string& text : patterns) patterns_.emplace_back(text, Location{});
  }

  // False if there was nothing to read.
  bool read_from(Descriptor& pipe) {
    std::array<char, 65536> chunk;  // NOLINT(*-member-init): read() fills it
    const auto count = read(pipe.get(), chunk.data(), chunk.size());
    if (count == 0) pipe.close();
    if (count <= 0) return false;
    text_.append(chunk.data(), count);
    if (text_.size() > window) slide();
    return true;
  }

  void finish(ProgramEnd& end) {
    constexpr std::size_t most_shown = 2000;
    search(text_);
    end.matches = std::move(matches_);
    const bool is_cut = text_.size() > most_shown;
    end.last_output = trim(is_cut ? "[...]" + text_.substr(text_.size() - most_shown) : text_);
  }

 private:
  static constexpr std::size_t window = std::size_t{512} << 10;
  static constexpr std::size_t overlap = std::size_t{32}
                                         << 10;  // the longest match that is sure to be seen

  // At line ends where it can, so that no number is cut in two.
  void slide() {
    const auto line_start = [&](std::size_t before) {
      const std::size_t start = text_.rfind('\n', before - 1) + 1;
      return before - start < overlap ? start : before;
    };
    const std::size_t end = line_start(text_.size());
    search(std::string_view(text_).substr(0, end));
    text_.erase(0, line_start(end - overlap));
  }

  void search(std::string_view text) {
    for (std::size_t i = 0; i < patterns_.size(); ++i) {
      if (auto match = patterns_[i].last_match(text)) matches_[i] = std::move(match);
    }
  }

  std::vector<Pattern> patterns_;
  std::vector<std::optional<std::string>> matches_;
  std::string text_;
};

// Becomes readable when a child ends.
int child_signals() {
  static const int descriptor = [] {
    adopt_orphans();
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
  }();
  return descriptor;
}

Milliseconds to_milliseconds(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

// The status, unless the limit passed first.
std::optional<int> watch(Child& child, Seconds limit, OutputWindow& output, ProgramEnd& end) {
  const auto deadline = after(limit);
  for (;;) {
    std::array<pollfd, 2> watched{{{child_signals(), POLLIN, 0}, {child.output.get(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), milliseconds_until(deadline));
    const auto now = Clock::now();
    if (signalfd_siginfo info{};
        watched[0].revents != 0 && read(child_signals(), &info, sizeof info) > 0) {
      int status = 0;
      rusage usage{};
      if (wait4(child.id, &status, WNOHANG, &usage) == child.id) {
        end.wall_time = now - child.started;
        end.cpu_time = to_milliseconds(usage.ru_utime) + to_milliseconds(usage.ru_stime);
        end.peak_mebibytes = static_cast<double>(usage.ru_maxrss) / 1024;
        return status;
      }
    }
    if (now >= deadline) return std::nullopt;
    if (watched[1].revents != 0) output.read_from(child.output);
  }
}

}  // namespace

ProgramEnd run_program(const ProgramRun& run) {
  OutputWindow output(run.patterns);
  (void)child_signals();
  Child child;
  try {
    child = spawn({.words = run.words,
                   .folder = run.folder,
                   .environment = run.environment,
                   .input = run.input,
                   .leads_group = true});
  } catch (const InputError& error) {
    return {.failure = Failure{Outcome::launch_failed, error.cause()}};
  }
  ProgramEnd end;
  const std::optional<int> status = watch(child, run.limit, output, end);
  if (!status) {
    // mpirun takes a second or two to end its ranks and remove their shared memory.
    constexpr Seconds to_clean_up{3};
    kill(child.id, SIGTERM);
    (void)watch(child, to_clean_up, output, end);
    kill(-child.id, SIGKILL);
  }
  kill_descendants();
  fcntl(child.output.get(), F_SETFL, O_NONBLOCK);  // a process that is not ours may have it open
  while (output.read_from(child.output)) {
  }
  output.finish(end);

  if (!status) {
    end.failure = {Outcome::timed_out,
                   "the program was still running after " + duration_text(run.limit), run.limit};
  } else if (*status != 0) {
    // If the whole job is being ended, this is no failure.
    if (may_be_ended_from_outside(*status)) std::this_thread::sleep_for(Milliseconds(500));
    end.failure = {Outcome::crashed, "the program " + status_text(*status)};
  }
  return end;
}

}  // namespace trimtab::core
