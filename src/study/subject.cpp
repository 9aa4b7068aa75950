#include "study/subject.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "results/figures.hpp"
#include "search/search.hpp"
#include "study/describe.hpp"
#include "study/resume.hpp"

namespace trimtab::core {
namespace {

class LiveSubject final : public Subject {
 public:
  LiveSubject(Problem problem, TuneOptions options, const StopFlag& stop)
      : problem_(std::move(problem)), options_(std::move(options)), stop_(stop) {
    ask_for_energy(problem_, options_.executor.meters, objective_names(options_.objectives));
    auto objectives = objectives_for(problem_, options_.objectives);
    restart();
    blank_ = describe(*executor_, options_.executor, std::move(objectives));
  }

  [[nodiscard]] const Space& space() const override { return executor_->instance().space(); }
  [[nodiscard]] const Tuning& blank() const override { return blank_; }
  [[nodiscard]] Store::Setup store_setup() const override {
    return core::store_setup(*executor_, blank_.description, options_);
  }

  [[nodiscard]] Point point_for(const Settings& settings) const override {
    return executor_->instance().point_for(settings);
  }
  Trial measure(const Point& point, const SamplingRule& rule) override {
    if (!options_.samples || rule.kind != SamplingRule::Kind::adaptive)
      return executor_->measure(point, rule, {});
    return executor_->measure(point, {SamplingRule::Kind::exact, *options_.samples}, {});
  }

  std::vector<Trial> search(const StrategyKind* strategy, std::uint64_t budget,
                            std::uint64_t seed) override {
    TuneOptions options = options_;
    options.strategy = strategy;
    options.budget = TrialBudget{budget};
    options.seed = seed;
    options.confirms = false;
    Listener deaf;
    Tuned tuned = tune(*executor_, options, deaf);
    stop_.throw_if_raised();
    return std::move(tuned.results.tunings.front().trials);
  }

  void restart() override {
    executor_.reset();
    executor_ = open_executor(problem_, options_.executor,
                              open_workshop(problem_, options_.executor, stop_));
  }
  void finish() override { executor_->restore_machine(); }

 private:
  Problem problem_;
  TuneOptions options_;
  const StopFlag& stop_;
  std::unique_ptr<Executor> executor_;
  Tuning blank_;
};

Space space_of(const Tuning& recording, const Location& where) {
  std::vector<Point> points(recording.trials.size());
  std::ranges::transform(recording.trials, points.begin(), &Trial::point);
  if (points.empty()) throw InputError(where, "it holds no trials yet", "tune first");
  return Space::of_points(recording.description.parameters, std::move(points));
}

class RecordedSubject final : public Subject {
 public:
  RecordedSubject(Tuning recording, const Location& where, const StopFlag& stop)
      : recording_(std::move(recording)),
        blank_{recording_.description, recording_.context},
        space_(space_of(recording_, where)),
        stop_(stop) {
    for (Trial& trial : recording_.trials) {
      trial.confirmed = false;
      trials_.emplace(trial.point, &trial);
    }
  }

  [[nodiscard]] const Space& space() const override { return space_; }
  [[nodiscard]] const Tuning& blank() const override { return blank_; }
  [[nodiscard]] const Tuning* recording() const override { return &recording_; }

  [[nodiscard]] Store::Setup store_setup() const override {
    const Figures figures(recording_);
    std::string text;
    for (const Trial& trial : recording_.trials) {
      text += format("{} {}\n", to_text(configuration_of(recording_.description, trial)),
                     figures.cost(trial).value_or(0));
    }
    return {{{"the recording", digest(text)}}, "", [](const Trial&) { return true; }};
  }

  [[nodiscard]] Point point_for(const Settings& settings) const override {
    const std::vector<Parameter>& parameters = space_.parameters();
    const Location where = settings.empty() ? Location() : settings.front().where;
    const Point point = with_settings(Point(parameters.size()), settings, parameters);
    for (const Parameter& parameter : parameters) {
      if (parameter.values.size() > 1 &&
          std::ranges::count(settings, parameter.name, &Setting::name) == 0) {
        throw InputError(where, format("'{}' has no value", parameter.name),
                         "name every parameter of a recording");
      }
    }
    if (trials_.contains(point)) return point;
    throw InputError(
        where, format("{} is not in the recording", to_text(configuration_at(parameters, point))));
  }

  Trial measure(const Point& point, const SamplingRule& /*rule*/) override {
    return *trials_.at(point);
  }

  std::vector<Trial> search(const StrategyKind* strategy, std::uint64_t budget,
                            std::uint64_t seed) override {
    const auto started = Clock::now();
    const Figures figures(recording_);
    Search search({space_, seed}, plan_search(space_, strategy, TrialBudget{budget}), std::nullopt);
    std::vector<Trial> trials;
    while (const auto point = search.propose()) {
      stop_.throw_if_raised();
      Trial& trial = trials.emplace_back(*trials_.at(*point));
      trial.finished_at = Clock::now() - started;
      search.observe(*point, figures.cost(trial));
    }
    return trials;
  }

 private:
  Tuning recording_;
  Tuning blank_;
  Space space_;
  const StopFlag& stop_;
  std::unordered_map<Point, const Trial*, PointHash> trials_;
};

}  // namespace

std::unique_ptr<Subject> live_subject(Problem problem, TuneOptions options, const StopFlag& stop) {
  return std::make_unique<LiveSubject>(std::move(problem), std::move(options), stop);
}

std::unique_ptr<Subject> recorded_subject(Tuning recording, const Location& where,
                                          const StopFlag& stop) {
  return std::make_unique<RecordedSubject>(std::move(recording), where, stop);
}

}  // namespace trimtab::core
