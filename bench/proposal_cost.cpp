// What a proposal of the default strategy costs over a long search of a large space. The objective
// is a made-up formula that takes no time, so nearly all the time between trials is the strategy's.
//
// Usage: bench-proposal-cost PROBLEM [TRIALS]
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>
#include <trimtab/trimtab.hpp>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

// Smooth in each parameter, with neighbours that interact.
double rugged(const trimtab::Configuration& configuration) {
  double cost = 100;
  double previous = 0;
  for (const auto& [name, value] : configuration.values()) {
    const double place = std::log2(1 + std::abs(configuration.get<double>(name)));
    cost += std::sin(place + previous) + (std::abs(place - 3) / 4);
    previous = place;
  }
  return cost;
}

}  // namespace

int main(int count, char** words) try {
  if (count < 2) throw trimtab::Error("usage: bench-proposal-cost PROBLEM [TRIALS]");
  std::vector<Clock::time_point> calls;
  auto problem = trimtab::Problem::load(words[1]);
  problem.function("cost", [&](const trimtab::Configuration& configuration) {
    calls.push_back(Clock::now());
    return rugged(configuration);
  });
  calls.resize(
      trimtab::tune(problem, {.budget = count > 2 ? words[2] : "2000", .samples = 1}).measured());

  for (std::size_t quarter = 0; quarter < 4; ++quarter) {
    const std::size_t first = quarter * (calls.size() - 1) / 4;
    const std::size_t last = (quarter + 1) * (calls.size() - 1) / 4;
    std::chrono::duration<double, std::milli> longest{0};
    for (std::size_t i = first; i < last; ++i)
      longest = std::max<decltype(longest)>(longest, calls[i + 1] - calls[i]);
    const decltype(longest) span = calls[last] - calls[first];
    std::printf("trials %zu to %zu: %.2f ms a proposal, and at most %.0f ms\n", first + 1, last + 1,
                span.count() / static_cast<double>(last - first), longest.count());
  }
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
