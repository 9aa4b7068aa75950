#include "cluster/follower.hpp"

#include <thread>

#include "cluster/launcher.hpp"
#include "cluster/shipping.hpp"
#include "cluster/site.hpp"

namespace trimtab::core {
namespace {

class Follower {
 public:
  Follower(Link& link, const ProblemReader& read_problem, const StopFlag& stop)
      : link_(link), read_problem_(read_problem), stop_(stop) {}

  void serve() {
    link_.send(0, link_.hello());
    for (;;) {
      if (stop_.raised() && !std::exchange(is_interrupted_, true)) {
        site_.reset();
        link_.send(0, notices::Interrupted{});
      }
      if (auto letter = link_.poll()) {
        if (std::holds_alternative<notices::Dismiss>(letter->message)) return;
        if (!is_interrupted_) std::visit([&](auto& message) { hear(message); }, letter->message);
      } else if (!site_) {
        std::this_thread::sleep_for(link_.nap());
      } else if (auto report = site_->take_report(link_.nap()); report && !stop_.raised()) {
        link_.send(0, std::move(*report));
      }
    }
  }

 private:
  // After a step has failed, the rest are left out, and rank 0 hears of it when it asks.
  void attempt(const std::function<void()>& step) {
    try {
      if (!complaint_) step();
    } catch (const std::exception& error) {
      complaint_ = Complaint::about(error);
    }
  }

  void hear(notices::Briefing& briefing) {
    briefing_ = std::move(briefing);
    run_on(briefing_.placement.cores);
    attempt([&] {
      if (needs_copy(briefing_.manifest)) copy_.emplace(briefing_.manifest, stop_);
    });
    link_.send(0, notices::Needs{copy_.has_value()});
  }

  void hear(notices::FilePart& part) {
    attempt([&] { copy_->append(part); });
  }

  void hear(notices::Begin& /*notice*/) {
    attempt([&] { open_site(); });
    if (!stop_.raised())
      link_.send(0, notices::Settled{site_ ? site_->size() : 0, complaint_, copy_.has_value()});
  }

  void hear(SeatOrder& order) { site_->post(std::move(order)); }

  // The rest are for rank 0.
  void hear(const auto& /*notice*/) {}

  void open_site() {
    const auto here = [&](const Path& path) {
      return copy_ && !path.empty() ? copy_->place_of(path) : path;
    };
    if (copy_) copy_->finish();
    const Manifest& manifest = briefing_.manifest;
    std::filesystem::current_path(here(manifest.problem_folder));
    Problem problem = read_problem_(here(manifest.problem_file));
    std::vector<std::string> objectives;
    for (const Objective& objective : briefing_.terms.objectives)
      objectives.push_back(objective.name);
    ask_for_energy(problem, briefing_.terms.options.meters, objectives);
    site_.emplace(std::move(problem), briefing_.terms, briefing_.placement, stop_);
  }

  Link& link_;
  const ProblemReader& read_problem_;
  const StopFlag& stop_;
  notices::Briefing briefing_;
  std::optional<Copy> copy_;
  std::optional<Site> site_;
  std::optional<Complaint> complaint_;
  bool is_interrupted_ = false;
};

}  // namespace

void follow(Link& link, const ProblemReader& read_problem, const StopFlag& stop) {
  Follower(link, read_problem, stop).serve();
  link.send(0, notices::Left{});
}

}  // namespace trimtab::core
