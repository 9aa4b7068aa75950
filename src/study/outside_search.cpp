#include "study/outside_search.hpp"

#include <sys/socket.h>

#include <csignal>
#include <thread>

#include "base/text.hpp"
#include "os/line_reader.hpp"
#include "os/process.hpp"
#include "study/evaluator.hpp"

namespace trimtab::core {
namespace {

constexpr std::chrono::seconds patience = std::chrono::minutes(10);
// A tuner that has converged may ask for nothing new, for ever.
constexpr std::uint64_t most_idle_lines = 10'000;

// A tuner's process, and all that it starts. Whatever goes wrong in here is the tuner's doing.
class Adapter {
 public:
  Adapter(const Tuner& tuner, const StopFlag& stop) try
      : channel_(make_channel()),
        child_(spawn({tuner.command}, channel_.second.get())),
        lines_(channel_.first.get(), {tuner.name}, stop, child_.output.get()) {
    channel_.second.close();
    const timeval limit{.tv_sec = patience.count()};
    setsockopt(channel_.first.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  } catch (const InputError& error) {
    throw TunerFailed({}, error.cause());
  }
  Adapter(const Adapter&) = delete;
  Adapter& operator=(const Adapter&) = delete;
  ~Adapter() {
    if (child_.id != 0) (void)end();
  }

  // If it has gone, the next `ask` finds that out.
  void tell(const std::string& line) const { (void)write_all(channel_.first.get(), line + "\n"); }

  // Empty once it has ended well.
  std::optional<std::string> ask() try {
    if (auto line = lines_.next(patience)) return line;
    const int status = end();
    if (status == 0) return std::nullopt;
    const std::string_view said = trim(lines_.last_chatter());
    throw InputError({}, format("it {}{}{}", status_text(status), said.empty() ? "" : ":\n", said));
  } catch (const InputError& error) {
    throw TunerFailed({}, error.cause(), error.fix());
  }

  [[nodiscard]] const Location& where() const { return lines_.where(); }

 private:
  // It sees the end of its input, and has a little while to finish.
  int end() {
    shutdown(channel_.first.get(), SHUT_WR);
    const auto deadline = after(Seconds(5));
    while (!has_ended(child_.id) && Clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    kill(-child_.id, SIGKILL);
    return wait_for(std::exchange(child_.id, 0));
  }

  std::pair<Descriptor, Descriptor> channel_;
  Child child_;
  LineReader lines_;
};

}  // namespace

std::vector<Trial> search_with(const Tuner& tuner, Subject& subject, const Assignment& assignment,
                               const StopFlag& stop) {
  Tuning tuning = subject.blank();
  const std::string space = space_line(tuning, subject.space(), assignment);
  Ledger ledger(tuning, nullptr);
  Evaluator evaluator(subject, ledger);
  Adapter adapter(tuner, stop);
  adapter.tell(space);
  std::string answer;
  for (std::uint64_t idle = 0;
       tuning.trials.size() < assignment.budget && idle < most_idle_lines;) {
    const auto line = adapter.ask();
    if (!line) break;
    const std::size_t before = tuning.trials.size();
    if (!trim(*line).empty()) adapter.tell(answer = evaluator.answer(*line, adapter.where()));
    idle = tuning.trials.size() > before ? 0 : idle + 1;
  }
  if (tuning.trials.empty()) {
    throw TunerFailed({}, "it asked for no valid configuration",
                      answer.empty() ? "it should write them to file descriptor 3"
                                     : "its last answer was " + answer);
  }
  return std::move(tuning.trials);
}

}  // namespace trimtab::core
