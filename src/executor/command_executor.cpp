#include "executor/command_executor.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "executor/build_queue.hpp"
#include "executor/command_files.hpp"
#include "executor/command_runner.hpp"
#include "executor/diagnosis.hpp"
#include "executor/ingredients.hpp"
#include "executor/workshop.hpp"

namespace trimtab::core {
namespace {

// A first run reads its program and its inputs from the disk.
constexpr Pace pace{.first_run_excess = Milliseconds(100), .free_time = Milliseconds(10)};

class CommandExecutor final : public Executor {
 public:
  CommandExecutor(Problem problem, const ExecutorOptions& options,
                  std::shared_ptr<Workshop> workshop)
      : workshop_(std::move(workshop)),
        host_(workshop_->worker_for(Language::cpp).info()),
        instance_(std::move(problem), host_.limits, options.overrides),
        target_(std::get<CommandTarget>(instance_.problem().target)),
        in_place_(builds_in_place(target_)),
        uses_run_dir_(uses(run_templates(target_), run_dir_name)),
        files_(instance_),
        runner_(instance_.problem(), options.timeout, workshop_->stop),
        queue_(workshop_->pool, true) {
    (void)plan(instance_.scope(instance_.default_point()));
  }

  [[nodiscard]] const Instance& instance() const override { return instance_; }
  [[nodiscard]] const DeviceInfo& device() const override { return host_; }
  [[nodiscard]] NamedValues tools() const override { return {}; }

  [[nodiscard]] Ingredients ingredients() const override {
    Ingredients ingredients = files_.ingredients();
    add_command_ingredients(ingredients, target_, host_);
    return ingredients;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> warnings;
    for (const Parameter& parameter : instance_.space().parameters()) {
      if (parameter.values.size() < 2) continue;
      if (!is_used(parameter.name)) {
        warnings.push_back(warning_about(
            parameter,
            format("is not used by the command; write {{{}}} where it belongs", parameter.name)));
      } else if (in_place_ && uses(build_templates(target_), parameter.name)) {
        warnings.push_back(warning_about(parameter,
                                         "changes a build that has no {build_dir}, so builds take "
                                         "turns, and each must replace all of the last"));
      }
    }
    return warnings;
  }

  // With nothing to build side by side, each is best chosen from the latest results.
  [[nodiscard]] std::size_t vacancies(bool just_in_time) const override {
    const std::size_t vacant = queue_.vacancies(just_in_time);
    return builds_ahead() ? vacant : std::min<std::size_t>(vacant, 1);
  }

  void submit(Point point) override {
    BuildPool::Ticket ticket;
    try {
      if (builds_ahead()) ticket = order(plan(instance_.scope(point)), false);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): its trial will say so
    }
    queue_.add(std::move(point), std::move(ticket));
  }

  [[nodiscard]] std::optional<Point> take_ready(Clock::time_point deadline) override {
    return queue_.take_ready(deadline);
  }
  void cancel() override { queue_.cancel(); }

  [[nodiscard]] Trial measure(const Point& point, const SamplingRule& rule,
                              const Settings& resized) override {
    Planned planned;
    try {
      planned = plan(instance_.scope(point, resized));
    } catch (const InputError& error) {
      return {.point = point, .failure = Failure{Outcome::launch_failed, error.cause()}};
    }
    Trial trial{.point = point, .failure = build(planned)};
    if (trial.ok()) {
      trial = take_samples(point, rule, pace, [&](std::uint32_t count, Milliseconds /*usual*/) {
        Reading reading{
            .first_is_cold =
                have_run_.insert(planned.build_key + planned.command.run.words.front()).second};
        while (reading.samples.size() < count && !reading.failure) {
          runner_.run(planned.command, reading);
          planned.command.verify.reset();  // it may be slow, so it judges only the first run
        }
        return reading;
      });
    }
    files_.require_unchanged();
    if (trial.failure && point == instance_.default_point()) require_started(*trial.failure);
    return trial;
  }

 private:
  struct Planned {
    ProgramBuild build;
    std::string build_key;  // equal for equal builds, wherever they are made
    CommandRunner::Plan command;
  };

  [[nodiscard]] bool builds_ahead() const { return !target_.build.empty() && !in_place_; }

  [[nodiscard]] bool is_used(const std::string& name) const {
    const auto names_it = [&](const GeneratedFile& file) {
      return files_.text_of(file).find("{" + name + "}") != std::string::npos;
    };
    return uses(build_templates(target_), name) || uses(run_templates(target_), name) ||
           std::ranges::any_of(target_.build_files, names_it) ||
           std::ranges::any_of(target_.run_files, names_it);
  }

  [[nodiscard]] FileTexts generated(const std::vector<GeneratedFile>& files,
                                    const Scope& scope) const {
    FileTexts texts;
    for (const GeneratedFile& file : files) {
      texts.emplace_back(file.name, with_values(files_.text_of(file), scope,
                                                [](const Value& value) { return to_text(value); }));
    }
    return texts;
  }

  [[nodiscard]] ProgramBuild build_in(const std::string& build_dir, Scope& scope) const {
    scope.set(build_dir_name, build_dir);
    ProgramBuild build{.folder = instance_.problem().folder,
                       .build_dir = build_dir,
                       .files = generated(target_.build_files, scope)};
    for (const CommandLine& step : target_.build) {
      auto& words = build.steps.emplace_back();
      for (const Template& word : step) words.push_back(word.expand(scope));
    }
    return build;
  }

  [[nodiscard]] Planned plan(Scope scope) const {
    Planned planned;
    if (!target_.build.empty()) {
      planned.build_key = digest(encode(Request(build_in("", scope))));
      planned.build = build_in(workshop_->program_folders.for_build(planned.build_key), scope);
    }
    if (uses_run_dir_) scope.set(run_dir_name, workshop_->program_folders.for_run().string());
    planned.command = runner_.plan(scope);
    planned.command.files = generated(target_.run_files, scope);
    return planned;
  }

  [[nodiscard]] BuildPool::Ticket order(const Planned& planned, bool urgent) {
    return workshop_->pool.order({planned.build, planned.build.build_dir}, urgent);
  }

  [[nodiscard]] std::optional<Failure> build(const Planned& planned) {
    if (target_.build.empty()) return std::nullopt;
    const BuildPool::Ticket ticket = order(planned, true);
    const Built& built = workshop_->pool.wait(ticket);
    if (in_place_) {
      workshop_->program_folders.keep_only(planned.build_key);
    } else {
      workshop_->program_folders.keep(planned.build_key, workshop_->pool.cache().capacity());
    }
    if (built.failure)
      require_dependencies(*built.failure, files_.sources(), build_templates(target_),
                           target_.build.front().front().where());
    return built.failure;
  }

  // If the default cannot even start, the fault is not in its values.
  void require_started(const Failure& failure) const {
    const Location& where = target_.run.front().where();
    if (lacks_shared_library(failure)) throw_lacking_shared_library(failure, where);
    if (failure.outcome != Outcome::launch_failed) return;
    throw InputError(where, failure.message,
                     target_.build.empty()
                         ? "see that the command runs from a shell; a script needs a #! line"
                         : "see that the build writes the program that 'run' names");
  }

  std::shared_ptr<Workshop> workshop_;
  DeviceInfo host_;
  Instance instance_;
  const CommandTarget& target_;
  bool in_place_;
  bool uses_run_dir_;
  CommandFiles files_;
  CommandRunner runner_;
  BuildQueue queue_;
  std::set<std::string> have_run_;
};

}  // namespace

std::unique_ptr<Executor> open_command_executor(Problem problem, const ExecutorOptions& options,
                                                std::shared_ptr<Workshop> workshop) {
  return std::make_unique<CommandExecutor>(std::move(problem), options, std::move(workshop));
}

}  // namespace trimtab::core
