// How a Crew tells a variant's failure from a seat's.

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "cluster/crew.hpp"

namespace trimtab::core {
namespace {

constexpr int most_guesses = 3;
constexpr std::size_t most_witnesses = 2;

orders::Measure one_run(const Point& point, const Settings& resized = {}) {
  return {
      point, {.kind = SamplingRule::Kind::check, .window = SamplingRule::Window::none}, resized};
}

// The same for failures that differ only in numbers.
std::string cause_of(const Trial& trial) {
  std::string cause = trial.failure->message;
  std::erase_if(cause, [](unsigned char letter) { return std::isdigit(letter) != 0; });
  return cause;
}

}  // namespace

void Crew::hear_trial(std::size_t seat, Trial trial) {
  Hand& hand = hands_[seat];
  const Errand errand = std::exchange(hand.errand, Errand::none);
  rota_.set_measuring(seat, false);
  if (errand == Errand::search) refusals_.erase(trial.point);
  if (errand == Errand::direct) {
    direct_ = std::move(trial);
  } else if (trial.ok()) {
    worked_ = hand.worked = trial.point;
    hand.last_success = ++successes_;
    if (errand == Errand::search) hand.doubts.push_back(std::move(trial));
    believe(hand);
  } else if (errand == Errand::proof) {
    hand.suspicion = std::move(trial);
  } else if (errand == Errand::search) {
    if (may_lack_files(seat) && trial.outcome() != Outcome::timed_out &&
        !true_causes_.contains(cause_of(trial)))
      hand.suspicion = trial;
    hand.doubts.push_back(std::move(trial));
    if (hands_.size() == 1) believe(hand);
  }
}

// False if it has nothing to prove itself with.
bool Crew::start_proof(std::size_t seat) {
  Hand& hand = hands_[seat];
  if (worked_) {
    start(seat, Errand::proof, one_run(hand.worked.value_or(*worked_)));
    return true;
  }
  if (guesses_ >= most_guesses || std::exchange(hand.has_guessed, true)) return false;
  ++guesses_;
  start(seat, Errand::guess, one_run(instance_.default_point()));
  return true;
}

// More may arise while one is looked into.
void Crew::clear_up_suspicions() {
  const auto is_suspect = [](const Hand& hand) { return hand.suspicion.has_value(); };
  for (auto hand = hands_.begin();
       (hand = std::ranges::find_if(hands_, is_suspect)) != hands_.end();) {
    const Trial failed = *std::exchange(hand->suspicion, std::nullopt);
    const bool was_a_proof = std::ranges::count(hand->doubts, failed.point, &Trial::point) == 0;
    if (!was_a_proof && true_causes_.contains(cause_of(failed))) continue;
    if (drop_if_to_blame(hand - hands_.begin(), failed.point, {})) continue;
    if (!was_a_proof) {
      true_causes_.insert(cause_of(failed));
      continue;
    }
    // That variant works only sometimes, so it proves nothing.
    if (worked_ == failed.point) worked_.reset();
    for (Hand& any : hands_) {
      if (any.worked == failed.point) any.worked.reset();
    }
    believe(*hand);
  }
}

// It is, if another seat can run what it failed at, and it then fails again.
bool Crew::drop_if_to_blame(std::size_t seat, const Point& point, const Settings& resized) {
  const std::vector<std::size_t> witnesses = witnesses_for(seat);
  const auto witness = std::ranges::find_if(
      witnesses, [&](std::size_t other) { return run_on(other, one_run(point, resized)).ok(); });
  if (witness == witnesses.end()) return hands_[seat].is_dropped;
  const Trial again = run_on(seat, one_run(point, resized));
  if (again.ok() || hands_[seat].is_dropped) return hands_[seat].is_dropped;
  const std::string& evidence = again.failure->message;
  drop(
      seat,
      {.cause = format("it keeps failing at {}, which works on {} ({}: {})",
                       to_text(configuration_at(instance_.space().parameters(), point)),
                       roster_.name_of(hands_[*witness].member), to_string(again.outcome()),
                       evidence.substr(0, evidence.find('\n'))),
       .fix =
           may_lack_files(seat)
               ? "it has a copy of the problem's files; list in 'inputs' all that the program opens"
               : "see that the device works, and that its node has all that the target needs"});
  return true;
}

// Those with the original files first, and then those that worked last.
std::vector<std::size_t> Crew::witnesses_for(std::size_t seat) const {
  std::vector<std::size_t> others;
  for (std::size_t other = 0; other < hands_.size(); ++other) {
    if (other != seat && !hands_[other].is_dropped) others.push_back(other);
  }
  std::ranges::stable_sort(others, std::greater{}, [&](std::size_t other) {
    return std::pair(!may_lack_files(other), hands_[other].last_success);
  });
  others.resize(std::min(others.size(), most_witnesses));
  return others;
}

// We know all that a kernel is built from, but not all that a program opens.
bool Crew::may_lack_files(std::size_t seat) const {
  return roster_[hands_[seat].member].has_copy &&
         std::holds_alternative<CommandTarget>(instance_.problem().target);
}

// With all seats idle, doubts are left only if nothing is known to work. If the default works on
// none of a few seats either, the failures stand. False if there are no doubts.
bool Crew::settle_doubts() {
  if (!has_doubts()) return false;
  for (std::size_t seat = 0; seat < hands_.size(); ++seat) {
    if (rota_.may_measure(seat) && start_proof(seat)) return true;
  }
  for (Hand& hand : hands_) believe(hand);
  return true;
}

void Crew::believe(Hand& hand) {
  roster_[hand.member].trials += hand.doubts.size();
  std::ranges::move(std::exchange(hand.doubts, {}), std::back_inserter(finished_));
}

bool Crew::has_doubts() const {
  return std::ranges::any_of(hands_, [](const Hand& hand) { return !hand.doubts.empty(); });
}

}  // namespace trimtab::core
