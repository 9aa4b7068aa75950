#include "cli/terminal.hpp"

#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/text.hpp"
#include "os/files.hpp"

namespace trimtab::cli {
namespace {

core::StopFlag& stop_flag() {
  static core::StopFlag flag;
  return flag;
}

}  // namespace

void print(std::string_view text) {
  if (!core::write_all(STDOUT_FILENO, text) && errno != EPIPE)
    core::throw_errno("write the output");
}

void print_error(std::string_view text) noexcept {
  (void)core::write_all(STDERR_FILENO, core::printable(text) + (text.ends_with('\n') ? "" : "\n"));
}

bool use_colour() {
  return isatty(STDOUT_FILENO) != 0 && !core::environment_variable("NO_COLOR") &&
         core::environment_variable("TERM") != "dumb";
}

const core::StopFlag& stop_on_signals() {
  const core::StopFlag& flag = stop_flag();
  struct sigaction action{};
  action.sa_handler = [](int) { stop_flag().raise(); };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  struct sigaction before{};
  sigaction(SIGHUP, nullptr, &before);
  if (before.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // nohup ignores it
  return flag;
}

}  // namespace trimtab::cli
