// Tunes a function of this program: the size below which a merge sort turns to insertion.
#include <algorithm>
#include <cstddef>
#include <iostream>
#include <random>
#include <span>
#include <trimtab/trimtab.hpp>
#include <vector>

namespace {

void merge_sort(std::span<unsigned> keys, std::size_t cutoff) {
  if (keys.size() <= cutoff) {
    for (auto key = keys.begin(); key != keys.end(); ++key) {
      std::rotate(std::upper_bound(keys.begin(), key, *key), key, key + 1);
    }
    return;
  }
  const auto front = keys.first(keys.size() / 2);
  merge_sort(front, cutoff);
  merge_sort(keys.subspan(front.size()), cutoff);
  std::inplace_merge(keys.begin(), front.end(), keys.end());
}

}  // namespace

int main() try {
  std::vector<unsigned> input(50000);
  std::ranges::generate(input, std::mt19937(1));

  trimtab::Problem problem("sort");
  problem.parameter("cutoff", {1, 4, 16, 64, 256, 1024, 4096})
      .function([&](const trimtab::Configuration& configuration) {
        std::vector<unsigned> keys = input;
        merge_sort(keys, configuration.get<std::size_t>("cutoff"));
      });

  const trimtab::Results results = trimtab::tune(problem);
  std::cout << results.summary();
  std::cout << "use cutoff " << results.best()->configuration.get<int>("cutoff") << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
