#pragma once

// How tuners fared on one problem: the best that each had found, by evaluations and by seconds.

#include <unordered_map>

#include "analysis/score.hpp"
#include "results/figures.hpp"

namespace trimtab::core {

// One tuner's searches, one for each seed. Their trials are in the order they were made.
struct Searches {
  std::string tuner;
  std::vector<Tuning> runs;
};

// Where the searches are looked at.
struct Marks {
  std::vector<std::uint64_t> evaluations;  // the last is the budget
  std::vector<Seconds> times;
};

struct Standing {
  std::string tuner;
  std::vector<MeanScore> by_evaluations;  // one for each mark
  std::vector<MeanScore> by_time;
  double evaluations = 0;  // the means of a search
  Seconds time{0};
  std::vector<std::optional<Point>> winners;
};

// Costs that were measured apart from any search; a failure has none.
using TrueCosts = std::unordered_map<Point, std::optional<double>, PointHash>;

[[nodiscard]] Marks choose_marks(const std::vector<Searches>& all, std::uint64_t budget);

// The trial that a search held best, by its own figures, among the first so many; or null.
[[nodiscard]] const Trial* leader(const Tuning& run, std::size_t evaluations);
// Those that led any search at any mark, each once.
[[nodiscard]] std::vector<Point> leaders(const std::vector<Searches>& all, const Marks& marks);

// `costs` must hold all the leaders. Its least is the best known.
[[nodiscard]] std::vector<Standing> standings(const std::vector<Searches>& all, const Marks& marks,
                                              const TrueCosts& costs);

}  // namespace trimtab::core
