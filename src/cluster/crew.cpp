#include "cluster/crew.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "cluster/team.hpp"

namespace trimtab::core {
namespace {

constexpr std::size_t doubts_for_a_proof = 3;

// A meter other than its own GPU's sees all that the node does.
bool needs_whole_node(const Problem& problem, const DeviceInfo& device) {
  const std::string meters = lower_case(problem.meters);
  return device.uses_host_cores || !(meters.empty() || meters == "device" || meters == "gpu");
}

Rota::Terms terms_for(const Problem& problem, const Member& member, const reports::Opened& opened) {
  // One more, for the one that is on the device. No more than that, so that none hoards work.
  const std::size_t depth = opened.least_batch + 1;
  if (problem.overlap) return {"", false, depth, depth};
  if (needs_whole_node(problem, opened.device))
    return {"node " + member.node, true, opened.least_batch, opened.full_batch};
  const DeviceInfo& device = opened.device;
  return {member.node + (device.uuid.empty() ? device.id : device.uuid), false, depth, 2 * depth};
}

}  // namespace

Crew::Crew(Roster& roster, const Problem& problem, const Settings& overrides,
           const Recruits& recruits)
    : roster_(roster),
      first_(recruits.front().second),
      instance_(problem, first_.device.limits, overrides) {
  for (const auto& [member, opened] : recruits) {
    seat_of_[member] = hands_.size();
    hands_.push_back({member});
    rota_.add(terms_for(problem, roster[member], opened));
  }
}

NamedValues Crew::tools() const {
  NamedValues tools = first_.tools;
  tools.push_back({"workers", static_cast<std::int64_t>(hands_.size())});
  return tools;
}

std::string Crew::input_checksum() {
  for (;;) {
    const std::size_t seat = lead();
    roster_.send(hands_[seat].member, orders::AskChecksum{});
    while (!hands_[seat].is_dropped) {
      if (auto heard = listen()) return std::get<reports::Checksum>(std::move(heard->report)).text;
    }
  }
}

std::size_t Crew::vacancies(bool just_in_time) const {
  just_in_time_ = just_in_time;
  std::size_t room = 0;
  for (std::size_t seat = 0; seat < hands_.size(); ++seat) room += rota_.room(seat, just_in_time);
  return room - std::min(room, backlog_.size());
}

// Its seats build for themselves, so to the caller any is as ready as another.
std::optional<Point> Crew::take_ready(Clock::time_point /*deadline*/) {
  if (backlog_.empty()) return std::nullopt;
  Point point = std::move(backlog_.front());
  backlog_.pop_front();
  return point;
}

// Past the deadline it starts no more, but waits for those that are being measured.
std::optional<Trial> Crew::take_trial(const RuleFor& rule_for, Clock::time_point deadline) {
  for (clear_up_suspicions(); finished_.empty(); clear_up_suspicions()) {
    const bool is_late = Clock::now() >= deadline;
    if (!is_late) deal();
    start_errands(is_late ? nullptr : &rule_for);
    const bool awaits_builds = rota_.is_anyone_building() && (!is_late || has_doubts());
    if (rota_.is_anyone_measuring() || awaits_builds) {
      (void)listen(is_late ? Clock::time_point::max() : deadline);
    } else if (!settle_doubts()) {
      return std::nullopt;
    }
  }
  if (refusals_.empty()) roster_.tell_of_drops();
  Trial trial = std::move(finished_.front());
  finished_.pop_front();
  return trial;
}

// First to the idle, and then one to each in turn, so that a few configurations go to as many
// seats.
void Crew::deal() {
  if (backlog_.empty()) return;
  std::map<std::size_t, std::vector<Point>> batches;
  for (std::size_t i = 0; i < hands_.size() && !backlog_.empty(); ++i) {
    const std::size_t seat = (next_to_deal_ + i) % hands_.size();
    if (rota_.holds_none(seat) && rota_.room(seat, just_in_time_) > 0)
      batches[seat].push_back(*take_ready({}));
  }
  next_to_deal_ += batches.size();
  for (std::size_t passed_over = 0; passed_over < hands_.size() && !backlog_.empty();) {
    const std::size_t seat = next_to_deal_++ % hands_.size();
    const auto batch = batches.find(seat);
    if (rota_.room(seat, just_in_time_) > (batch == batches.end() ? 0 : batch->second.size())) {
      batches[seat].push_back(*take_ready({}));
      passed_over = 0;
    } else {
      ++passed_over;
    }
  }
  for (auto& [seat, points] : batches) {
    rota_.deal(seat, points);
    roster_.send(hands_[seat].member, orders::Build{std::move(points)});
  }
}

// With no `rule_for`, only proofs. Those who share a resource get it in turn.
void Crew::start_errands(const RuleFor* rule_for) {
  const std::size_t first = next_to_start_;
  for (std::size_t i = 0; i < hands_.size(); ++i) {
    const std::size_t seat = (first + i) % hands_.size();
    if (!rota_.may_measure(seat)) continue;
    const std::size_t doubts = hands_[seat].doubts.size();
    const bool has_no_other_way = rule_for == nullptr || rota_.holds_none(seat);
    if ((doubts >= doubts_for_a_proof || (doubts > 0 && has_no_other_way)) && start_proof(seat))
      continue;
    if (rule_for == nullptr || !rota_.has_ready(seat)) continue;
    const Point point = rota_.take_ready(seat);
    start(seat, Errand::search, {point, (*rule_for)(point), {}});
    next_to_start_ = seat + 1;
  }
}

void Crew::start(std::size_t seat, Errand errand, const orders::Measure& order) {
  Hand& hand = hands_[seat];
  hand.errand = errand;
  hand.point = order.point;
  rota_.set_measuring(seat, true);
  roster_.send(hand.member, order);
}

// The others go on with what they have begun, and begin no more.
Trial Crew::run_on(std::size_t seat, const orders::Measure& order) {
  while (!hands_[seat].is_dropped && !rota_.may_measure(seat)) (void)listen();
  if (!hands_[seat].is_dropped) start(seat, Errand::direct, order);
  while (!hands_[seat].is_dropped && !direct_) (void)listen();
  return std::exchange(direct_, std::nullopt).value_or(Trial{order.point, Failure()});
}

std::optional<Roster::Heard> Crew::listen(Clock::time_point deadline) {
  auto heard = roster_.receive(deadline);
  if (!heard) return std::nullopt;
  const std::size_t seat = seat_of_.at(heard->member);
  if (const auto* ready = std::get_if<reports::Ready>(&heard->report)) {
    rota_.note_ready(seat, ready->point);
  } else if (auto* measured = std::get_if<reports::Measured>(&heard->report)) {
    if (hands_[seat].errand == Errand::direct) findings_ = std::move(measured->findings);
    hear_trial(seat, std::move(measured->trial));
  } else if (const auto* complaint = std::get_if<Complaint>(&heard->report)) {
    hear_complaint(seat, *complaint);
  } else {
    return heard;
  }
  return std::nullopt;
}

// What a seat that is known to work refuses too is bad input, and no fault of either.
void Crew::hear_complaint(std::size_t seat, const Complaint& complaint) {
  const Hand& hand = hands_[seat];
  if (hand.errand == Errand::search) {
    const auto [first, is_new] = refusals_.emplace(hand.point, complaint);
    if (!is_new && hand.last_success > 0) throw first->second.error();
  }
  drop(seat, complaint);
}

void Crew::drop(std::size_t seat, const Complaint& complaint) {
  Hand& hand = hands_[seat];
  roster_.drop(hand.member, complaint);
  std::ranges::move(rota_.remove(seat), std::front_inserter(backlog_));
  if (hand.errand == Errand::search) backlog_.push_front(hand.point);
  for (const Trial& doubt : hand.doubts) backlog_.push_front(doubt.point);
  hand = {.member = hand.member, .is_dropped = true};
  if (!std::ranges::all_of(hands_, &Hand::is_dropped)) return;
  throw ModelLost((refusals_.empty() ? complaint : refusals_.begin()->second).error());
}

// The first that has run something that worked, or else the first.
std::size_t Crew::lead() const {
  const auto standing = [](const Hand& hand) {
    return (hand.is_dropped ? 0 : 1) + (hand.last_success > 0 ? 1 : 0);
  };
  return std::ranges::max_element(hands_, {}, standing) - hands_.begin();
}

void Crew::cancel() {
  std::set<std::size_t> busy;
  for (std::size_t seat = 0; seat < hands_.size(); ++seat) {
    if (hands_[seat].is_dropped) continue;
    roster_.send(hands_[seat].member, orders::Cancel{});
    busy.insert(seat);
  }
  while (!busy.empty()) {
    if (const auto heard = listen()) {
      busy.erase(seat_of_.at(heard->member));
    } else {
      std::erase_if(busy, [&](std::size_t seat) { return hands_[seat].is_dropped; });
    }
  }
  rota_.clear_queues();
  backlog_.clear();
}

Trial Crew::measure(const Point& point, const SamplingRule& rule, const Settings& resized) {
  for (;;) {
    const std::size_t seat = lead();
    Trial trial = run_on(seat, {point, rule, resized});
    if (trial.ok() || (!hands_[seat].is_dropped && !drop_if_to_blame(seat, point, resized)))
      return trial;
    if (rule.kind == SamplingRule::Kind::one_round) throw LeadReplaced();
  }
}

}  // namespace trimtab::core
