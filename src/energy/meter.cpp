#include "energy/meter.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "base/text.hpp"
#include "stats/estimate.hpp"

namespace trimtab::core {
namespace {

struct CounterStep {
  Clock::time_point time;
  double joules = 0;
};

// Notes a counter's steps from a thread of its own. The longer it has watched, the less exact the
// time of the last step need be, so the less often it disturbs what is measured.
class Watch {
 public:
  explicit Watch(Counter& counter)
      : thread_([this, &counter](const std::stop_token& stop) { poll(counter, stop); }) {}

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] const std::vector<CounterStep>& finish() {
    thread_.request_stop();
    thread_.join();
    return steps_;
  }

 private:
  void poll(Counter& counter, const std::stop_token& stop) {
    constexpr Seconds least_pause{0.0005};
    constexpr Seconds longest_pause{0.1};
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any woken;
    const auto began = Clock::now();
    for (std::optional<CounterStep> last; !stop.stop_requested();) {
      const auto asked = Clock::now();
      if (const auto joules = counter.read()) {
        const auto now = asked + ((Clock::now() - asked) / 2);
        if (last && *joules != last->joules) {
          steps_.push_back({last->time + ((now - last->time) / 2), *joules});
          ++count_;
        }
        last = {now, *joules};
      }
      woken.wait_for(lock, stop,
                     std::clamp<Seconds>((asked - began) / 500, least_pause, longest_pause),
                     [] { return false; });
    }
  }

  std::vector<CounterStep> steps_;
  std::atomic<std::size_t> count_ = 0;
  std::jthread thread_;  // last, since it uses the others
};

Seconds time_between_steps(Counter& counter) {
  constexpr std::size_t enough = 4;
  constexpr Seconds patience{2.5};
  Watch watch(counter);
  for (const auto deadline = after(patience); watch.count() < enough && Clock::now() < deadline;)
    std::this_thread::sleep_for(Milliseconds(2));
  const auto& steps = watch.finish();
  if (steps.size() < 2) {
    throw InputError(
        {},
        format("the energy meter ({}) stood still for {}", counter.name, duration_text(patience)),
        "use a machine whose counter works; a virtual one may only pretend to have it");
  }
  std::vector<double> gaps;
  for (std::size_t i = 1; i < steps.size(); ++i)
    gaps.push_back(Seconds(steps[i].time - steps[i - 1].time).count());
  return Seconds(median(gaps));
}

std::optional<double> power_within(const std::vector<CounterStep>& steps, const Span& span) {
  const auto first = std::ranges::lower_bound(steps, span.from, {}, &CounterStep::time);
  const auto end = std::ranges::upper_bound(steps, span.until, {}, &CounterStep::time);
  if (end - first < 2) return std::nullopt;
  const CounterStep& last = *(end - 1);
  const double watts = (last.joules - first->joules) / Seconds(last.time - first->time).count();
  return watts > 0 ? std::optional(watts) : std::nullopt;  // a reloaded driver counts from zero
}

}  // namespace

EnergyMeter::EnergyMeter(std::vector<Counter> counters) : counters_(std::move(counters)) {
  for (Counter& counter : counters_) step_ = std::max(step_, time_between_steps(counter));
}

std::string EnergyMeter::name() const {
  std::vector<std::string> names;
  for (const Counter& counter : counters_) names.push_back(counter.name);
  return join(names, ", ");
}

std::optional<double> EnergyMeter::power_during(const std::function<Span()>& load) {
  std::deque<Watch> watches;
  for (Counter& counter : counters_) watches.emplace_back(counter);
  const Span span = load();
  double total = 0;
  for (Watch& watch : watches) {
    const auto watts = power_within(watch.finish(), span);
    if (!watts) return std::nullopt;
    total += *watts;
  }
  return total;
}

}  // namespace trimtab::core
