// The tuner's own cost for each trial, store included: 100,000 trials of a function that does
// nothing. It prints the cost in each tenth of the run, to show whether it grows.
//
// Usage: bench-trial-cost [FOLDER [TRIALS]]. The store goes in FOLDER, and is removed afterwards.
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <ranges>
#include <string>
#include <trimtab/trimtab.hpp>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

double microseconds_each(Clock::duration span, std::size_t count) {
  return std::chrono::duration<double, std::micro>(span).count() / static_cast<double>(count);
}

void measure(const std::filesystem::path& store, const std::string& strategy, std::size_t trials) {
  std::vector<Clock::time_point> starts;  // of each trial
  starts.reserve(2 * trials);
  trimtab::Configuration latest;
  trimtab::Problem problem("nothing");
  for (const char* name : {"a", "b", "c"}) problem.parameter(name, std::views::iota(0, 100));
  problem.function([&](const trimtab::Configuration& configuration) {
    if (configuration == latest) return;
    latest = configuration;
    starts.push_back(Clock::now());
  });

  const trimtab::Options options{
      .store = store, .strategy = strategy, .budget = std::to_string(trials)};
  const auto start = Clock::now();
  const std::size_t measured = trimtab::tune(problem, options).measured();
  const auto tuned = Clock::now();
  const std::size_t reused = trimtab::tune(problem, options).reused();
  const auto resumed = Clock::now();

  std::printf(
      "%s: %zu trials, %.1f us each; %zu reused, %.1f us each; %.0f bytes each\n  by tenth:",
      strategy.c_str(), measured, microseconds_each(tuned - start, measured), reused,
      microseconds_each(resumed - tuned, reused),
      static_cast<double>(file_size(store)) / static_cast<double>(measured));
  const std::size_t tenth = (measured - 1) / 10;
  for (std::size_t i = 0; i < 10; ++i) {
    std::printf(" %.1f",
                microseconds_each(starts.at((i + 1) * tenth) - starts.at(i * tenth), tenth));
  }
  std::printf("\n");
  std::filesystem::remove(store);
}

}  // namespace

int main(int count, char** words) try {
  const auto store = std::filesystem::path(count > 1 ? words[1] : ".") / "trial-cost.trimtab";
  std::filesystem::remove(store);
  for (const char* strategy : {"exhaustive", "random"}) {
    measure(store, strategy, count > 2 ? std::stoul(words[2]) : 100000);
  }
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
