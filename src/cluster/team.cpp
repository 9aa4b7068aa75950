#include "cluster/team.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cluster/crew.hpp"
#include "cluster/shipping.hpp"

namespace trimtab::core {
namespace {

// One device, driven by the caller's own thread.
class Solo final : public Team {
 public:
  Solo(Problem problem, ExecutorOptions options, const StopFlag& stop)
      : problem_(std::move(problem)),
        options_(std::move(options)),
        workshop_(open_workshop(problem_, options_, stop)) {}

  [[nodiscard]] std::vector<std::unique_ptr<Executor>> open(const Settings& overrides) override {
    options_.overrides = overrides;
    std::vector<std::unique_ptr<Executor>> executors;
    executors.push_back(open_executor(problem_, options_, workshop_));
    return executors;
  }

 private:
  Problem problem_;
  ExecutorOptions options_;
  std::shared_ptr<Workshop> workshop_;
};

void refuse_what_needs_one_device(const Problem& problem) {
  const auto refuse_clock = [](const auto& entry) {
    if (!sets_a_clock(entry.name)) return;
    throw InputError(entry.where,
                     format("'{}' sets the machine, which several workers share", entry.name),
                     "tune it on one device, without --mpi or overlap");
  };
  std::ranges::for_each(problem.constants, refuse_clock);
  std::ranges::for_each(problem.parameters, refuse_clock);
  if (problem.overlap && !problem.meters.empty()) {
    throw InputError({problem.file}, "a meter cannot tell apart trials that overlap",
                     "leave out the overlap, or the energy");
  }
}

std::vector<std::string> differences(const Ingredients& one, const Ingredients& other) {
  std::vector<Ingredients::value_type> entries;
  std::ranges::set_symmetric_difference(one, other, std::back_inserter(entries));
  std::vector<std::string> names;
  for (const auto& [name, text] : entries) {
    if (names.empty() || names.back() != name) names.push_back(name);
  }
  return names;
}

class Seats final : public Team {
 public:
  Seats(Problem problem, SiteTerms terms, World* world, const StopFlag& stop, Roster::Note note)
      : problem_(std::move(problem)),
        terms_(std::move(terms)),
        world_(world),
        site_(problem_, terms_,
              world != nullptr ? std::optional(world->placement(0)) : std::nullopt, stop),
        roster_(site_, world, stop, std::move(note)) {}

  void check(const Settings& overrides) override { (void)open_own(overrides); }

  [[nodiscard]] std::vector<std::unique_ptr<Executor>> open(const Settings& overrides) override {
    std::map<std::size_t, reports::Opened> opened = open_own(overrides);
    if (world_ != nullptr && !std::exchange(has_briefed_, true)) {
      const auto answers = world_->brief(terms_, list_files(problem_, used_));
      for (std::size_t rank = 1; rank < answers.size(); ++rank)
        roster_.add_rank(rank, answers[rank]);
      open_members(site_.size(), overrides, opened);
    }
    std::vector<std::unique_ptr<Executor>> crews;
    for (const Crew::Recruits& recruits : by_model(opened))
      crews.push_back(std::make_unique<Crew>(roster_, problem_, overrides, recruits));
    roster_.tell_of_drops();
    return crews;
  }

  [[nodiscard]] std::vector<Member> members() const override { return roster_.members(); }
  void tell_of_drops() override { roster_.tell_of_drops(); }

 private:
  // Rank 0's own seats come first: they find bad input, and which files the others need.
  [[nodiscard]] std::map<std::size_t, reports::Opened> open_own(const Settings& overrides) {
    std::map<std::size_t, reports::Opened> opened;
    open_members(0, overrides, opened);
    if (world_ != nullptr && !has_briefed_)
      used_.merge(paths_used_by(*site_.seat(opened.begin()->first).executor()));
    return opened;
  }

  // Those from `first` on. Throws the first complaint if that leaves none open.
  void open_members(std::size_t first, const Settings& overrides,
                    std::map<std::size_t, reports::Opened>& opened) {
    std::size_t awaited = 0;
    for (std::size_t member = first; member < roster_.members().size(); ++member) {
      if (!roster_[member].dropped.empty()) continue;
      roster_.send(member, orders::Open{overrides});
      ++awaited;
    }
    std::map<std::size_t, Complaint> complaints;
    for (; awaited > 0; --awaited) {
      auto [member, report] = *roster_.receive();
      if (auto* answer = std::get_if<reports::Opened>(&report)) {
        roster_[member].device_id = answer->device.id;
        roster_[member].device = answer->device.name;
        opened[member] = std::move(*answer);
      } else {
        roster_.drop(member, complaints[member] = std::get<Complaint>(std::move(report)));
      }
    }
    if (!opened.empty()) return;
    if (complaints.empty()) throw InputError({}, "no device is left");
    throw complaints.begin()->second.error();
  }

  // A seat whose trials could not stand for those of its model's first is dropped.
  [[nodiscard]] std::vector<Crew::Recruits> by_model(
      const std::map<std::size_t, reports::Opened>& opened) {
    std::vector<Crew::Recruits> models;
    for (const auto& [member, report] : opened) {
      const auto model = std::ranges::find(models, report.device.name, [](const auto& recruits) {
        return recruits.front().second.device.name;
      });
      if (model == models.end()) {
        models.push_back({{member, report}});
        continue;
      }
      const auto& [first, its] = model->front();
      const auto names = differences(its.fingerprint, report.fingerprint);
      if (names.empty()) {
        model->emplace_back(member, report);
        continue;
      }
      roster_.drop(member, {.cause = format("it differs from {} in {}", roster_.name_of(first),
                                            join(names, ", ")),
                            .fix = "make them alike, since their timings would be pooled"});
    }
    return models;
  }

  Problem problem_;
  SiteTerms terms_;
  World* world_;
  Site site_;
  Roster roster_;
  std::set<Path> used_;  // at any size
  bool has_briefed_ = false;
};

}  // namespace

std::unique_ptr<Team> open_team(Problem problem, const ExecutorOptions& options,
                                std::vector<Objective> objectives, World* world,
                                const StopFlag& stop,
                                std::function<void(const std::string&)> note) {
  const bool wants_several = world != nullptr || lists_devices(options.device) || problem.overlap;
  if (!wants_several || std::holds_alternative<FunctionTarget>(problem.target))
    return std::make_unique<Solo>(std::move(problem), options, stop);
  refuse_what_needs_one_device(problem);
  if (world != nullptr && world->link().size() > 1) require_builds_apart(problem);
  SiteTerms terms{options, std::move(objectives), problem.overlap};
  return std::make_unique<Seats>(std::move(problem), std::move(terms), world, stop,
                                 std::move(note));
}

}  // namespace trimtab::core
