#include "study/confirm.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "results/verdict.hpp"
#include "study/describe.hpp"
#include "study/finalists.hpp"

namespace trimtab::core {
namespace {

constexpr std::uint32_t least_rounds = 6;  // the fewest that give a distribution-free 95% interval
constexpr std::uint32_t most_rounds = 31;
// Losers are dropped along the way. Looking after every round takes a strict level, so that the
// final test for ties keeps its own.
constexpr double confidence_to_drop = 0.9999;
constexpr std::uint32_t rounds_to_see_a_rout = 3;
constexpr double rout = 2;

struct Finalist {
  Trial trial;
  std::vector<double> clock_shares;
};

class Confirmation {
 public:
  Confirmation(Executor& executor, Ledger& ledger, const ConfirmOptions& options)
      : executor_(executor), ledger_(ledger), options_(options), random_(options.seed) {}

  void run() {
    do {
      finalists_.clear();
      for (Point& point : pick_finalists(ledger_.tuning(), ledger_.figures()))
        finalists_.push_back({.trial = {.point = std::move(point)}});
      if (finalists_.empty()) return;
    } while (!check_sizes() || !race());

    std::vector<Trial> trials;
    for (Finalist& finalist : finalists_) {
      if (!finalist.clock_shares.empty())
        finalist.trial.clock_share = median(finalist.clock_shares);
      trials.push_back(std::move(finalist.trial));
    }
    auto notes = notes_on_unchecked_sizes(trials);
    std::ranges::move(executor_.findings(), std::back_inserter(notes));
    ledger_.confirm(std::move(trials), std::move(notes));
  }

 private:
  // False if any finalist failed.
  bool check_sizes() {
    bool all_passed = true;
    for (const Settings& size : instance().problem().check_sizes) {
      for (const Finalist& finalist : finalists_) {
        const Point& point = finalist.trial.point;
        const bool is_due = !checked_.contains(point) && ledger_.find(point)->ok();
        if (!is_due || instance().broken_at(point, size) != nullptr) continue;
        Trial trial = executor_.measure(point, {.kind = SamplingRule::Kind::check}, size);
        if (trial.ok()) continue;
        trial.check_size = without_places(size);
        trial.failure->message =
            format("at {}: {}", to_text(trial.check_size), trial.failure->message);
        ledger_.record(std::move(trial));
        all_passed = false;
      }
    }
    for (const Finalist& finalist : finalists_) checked_.insert(finalist.trial.point);
    return all_passed;
  }

  // False if any finalist failed.
  bool race() {
    const auto deadline = after(options_.time);
    std::vector<Finalist*> running;
    for (Finalist& finalist : finalists_) running.push_back(&finalist);
    for (std::uint32_t round = 0; round < options_.rounds.value_or(most_rounds); ++round) {
      if (!options_.rounds && round >= least_rounds && Clock::now() > deadline) break;
      random_.shuffle(running);
      if (!std::ranges::all_of(running, [&](Finalist* finalist) { return take_sample(*finalist); }))
        return false;
      if (!options_.rounds) drop_losers(running, round + 1);
    }
    return true;
  }

  bool take_sample(Finalist& finalist) {
    Trial fresh =
        executor_.measure(finalist.trial.point, {.kind = SamplingRule::Kind::one_round}, {});
    if (!fresh.ok()) {
      fresh.failure->message = "when it was timed again: " + fresh.failure->message;
      ledger_.record(std::move(fresh));
      return false;
    }
    finalist.trial.samples.push_back(std::move(fresh.samples.front()));
    if (fresh.clock_share) finalist.clock_shares.push_back(*fresh.clock_share);
    return true;
  }

  [[nodiscard]] bool loses_to(const Trial& trial, const Trial& rival, std::size_t objective) const {
    const Figures& figures = ledger_.figures();
    const auto is_routed = [&](const Sample& its, const Sample& rivals) {
      return times_worse(figures.cost(trial.point, its, objective).value_or(0),
                         figures.cost(rival.point, rivals, objective).value_or(0)) > rout;
    };
    return std::ranges::equal(trial.samples, rival.samples, is_routed) ||
           (trial.samples.size() >= least_rounds &&
            is_surely_worse(figures, trial, rival, confidence_to_drop, objective));
  }

  // With one objective, each is held against the leader. With more, a loser must lose to one rival
  // in all of them.
  void drop_losers(std::vector<Finalist*>& running, std::uint32_t rounds) const {
    if (rounds < rounds_to_see_a_rout) return;
    const std::size_t objectives = ledger_.tuning().description.objectives.size();
    const auto cost_of = [&](const Finalist* finalist) {
      return ledger_.figures()
          .cost(finalist->trial)
          .value_or(std::numeric_limits<double>::infinity());
    };
    const auto rivals =
        objectives > 1 ? running : std::vector{std::ranges::min(running, {}, cost_of)};
    std::erase_if(running, [&](const Finalist* finalist) {
      return std::ranges::any_of(rivals, [&](const Finalist* rival) {
        std::size_t lost = 0;
        while (lost < objectives && loses_to(finalist->trial, rival->trial, lost)) ++lost;
        return lost == objectives;
      });
    });
  }

  [[nodiscard]] std::vector<std::string> notes_on_unchecked_sizes(
      const std::vector<Trial>& trials) const {
    std::vector<std::string> notes;
    for (const Trial& trial : trials) {
      for (const Settings& size : instance().problem().check_sizes) {
        const Constraint* broken = instance().broken_at(trial.point, size);
        if (broken == nullptr) continue;
        notes.push_back(format(
            "{} was not checked at {}, and must not be used there: constraint '{}' excludes it",
            to_text(configuration_of(ledger_.tuning().description, trial)),
            to_text(without_places(size)), broken->name));
      }
    }
    return notes;
  }

  [[nodiscard]] const Instance& instance() const { return executor_.instance(); }

  Executor& executor_;
  Ledger& ledger_;
  const ConfirmOptions& options_;
  Random random_;
  std::vector<Finalist> finalists_;
  std::unordered_set<Point, PointHash> checked_;
};

}  // namespace

void confirm_finalists(Executor& executor, Ledger& ledger, const ConfirmOptions& options) {
  Confirmation(executor, ledger, options).run();
}

}  // namespace trimtab::core
