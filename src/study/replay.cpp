#include "study/replay.hpp"

#include <algorithm>
#include <atomic>
#include <future>

#include "analysis/score.hpp"
#include "results/figures.hpp"
#include "search/search.hpp"

namespace trimtab::core {
namespace {

// The recording as a target.
class Table {
 public:
  Table(const Tuning& recording, const Location& where) {
    const Figures figures(recording);
    for (const Trial& trial : recording.trials)
      range_.add(costs_[trial.point] = figures.cost(trial));
    if (range_.empty()) {
      throw InputError(where, "no trial here has a value for the objective",
                       "replay a run in which some succeeded");
    }
  }

  [[nodiscard]] std::optional<double> cost(const Point& point) const { return costs_.at(point); }
  [[nodiscard]] double score(const Point& point) const { return range_.score(cost(point)); }

 private:
  std::unordered_map<Point, std::optional<double>, PointHash> costs_;
  CostRange range_;
};

// One seed's run, by budget.
struct Course {
  std::vector<double> scores;
  std::vector<Milliseconds> times;
  std::vector<Point> visited;
};

// A strategy does not know its budget, so the run for the largest holds those for the others.
Course follow(Search search, const Table& table, const std::vector<std::uint64_t>& budgets,
              std::size_t in_flight, const StopFlag& stop) {
  Course course{std::vector<double>(budgets.size()), std::vector<Milliseconds>(budgets.size())};
  const auto start = Clock::now();
  double best = 0;
  for (std::size_t answered = 0;; ++answered) {
    stop.throw_if_raised();
    while (course.visited.size() - answered < in_flight) {
      auto point = search.propose();
      if (!point) break;
      best = std::max(best, table.score(*point));
      course.visited.push_back(std::move(*point));
      for (std::size_t i = 0; i < budgets.size(); ++i) {
        if (course.visited.size() > budgets[i]) continue;
        course.scores[i] = best;
        course.times[i] = Clock::now() - start;
      }
    }
    if (answered == course.visited.size()) return course;
    search.observe(course.visited[answered], table.cost(course.visited[answered]));
  }
}

void for_each_in_parallel(std::size_t count, std::size_t threads,
                          const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> running;
  for (std::size_t thread = 0; thread < std::min(threads, count); ++thread) {
    running.push_back(std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    }));
  }
  for (auto& future : running) future.get();
}

void summarise(const std::vector<Course>& courses, std::size_t budget, ReplayScore& score) {
  const auto seeds = static_cast<double>(courses.size());
  std::vector<double> scores;
  for (const Course& course : courses) {
    scores.push_back(course.scores[budget]);
    score.found_optimum += course.scores[budget] == 1 ? 1 : 0;
    score.proposal_time +=
        course.times[budget] / (seeds * static_cast<double>(score.visited.size()));
  }
  score.found_optimum /= seeds;
  const MeanScore summary = mean_score(scores);
  score.mean = summary.mean;
  score.standard_error = summary.standard_error;
}

}  // namespace

std::vector<ReplayScore> replay(const Tuning& recording, const ReplayOptions& options,
                                const Location& where, const StopFlag& stop) {
  const Table table(recording, where);
  std::vector<Point> points;
  for (const Trial& trial : recording.trials) points.push_back(trial.point);
  const Space space = Space::of_points(recording.description.parameters, std::move(points));
  std::optional<Prior> prior;
  if (!options.prior.empty())
    prior.emplace(space, options.prior, recording.description.objectives.front(),
                  Location{"--prior"});

  std::vector<std::uint64_t> budgets;
  for (const Budget& budget : options.budgets) {
    const auto* given = std::get_if<TrialBudget>(&budget);
    budgets.push_back(given != nullptr ? given->trials
                                       : *plan_search(space, nullptr, budget).trials);
  }

  std::vector<ReplayScore> scores;
  for (const StrategyKind* strategy : options.strategies) {
    if (options.budgets.empty()) budgets = {*plan_search(space, strategy, NoBudget{}).total()};
    const SearchPlan plan = plan_search(space, strategy, TrialBudget{std::ranges::max(budgets)});
    std::vector<Course> courses(options.seeds);
    for_each_in_parallel(options.seeds, options.threads, [&](std::size_t i) {
      const StrategySetup setup{space, options.first_seed + i, prior ? &*prior : nullptr};
      courses[i] =
          follow(Search(setup, plan, std::nullopt), table, budgets, options.in_flight, stop);
      if (i > 0) courses[i].visited = std::vector<Point>();
    });
    for (std::size_t i = 0; i < budgets.size(); ++i) {
      ReplayScore& score = scores.emplace_back(ReplayScore{
          .strategy = strategy->name, .budget = budgets[i], .visited = courses[0].visited});
      score.visited.resize(std::min<std::uint64_t>(score.visited.size(), budgets[i]));
      summarise(courses, i, score);
    }
  }
  return scores;
}

}  // namespace trimtab::core
