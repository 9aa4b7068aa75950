#include "cluster/roster.hpp"

#include "base/text.hpp"
#include "os/machine.hpp"

namespace trimtab::core {

Roster::Roster(Site& site, World* world, const StopFlag& stop, Note note)
    : site_(site), world_(world), stop_(stop), note_(std::move(note)) {
  add_rank(0, {site.size()});
}

void Roster::add_rank(std::size_t rank, const notices::Settled& settled) {
  first_of_rank_.push_back(members_.size());
  const notices::Hello hello =
      world_ != nullptr ? world_->rank(rank) : notices::Hello{.host = host_name()};
  // A rank that could open none is listed once, to hold the reason.
  for (std::size_t seat = 0; seat < std::max<std::size_t>(settled.seats, 1); ++seat)
    members_.push_back({rank, seat, hello.node, hello.host, settled.has_copy});
  if (settled.complaint) drop(members_.size() - 1, *settled.complaint);
}

std::string Roster::name_of(std::size_t member) const {
  const Member& its = members_[member];
  std::string device = its.device_id.empty() ? format("worker {}", its.seat) : its.device_id;
  if (world_ == nullptr) return device;
  return format("{}rank {} on {}", its.device_id.empty() ? "" : device + " of ", its.rank,
                its.host);
}

void Roster::send(std::size_t member, decltype(SeatOrder::order) order) {
  const Member& its = members_[member];
  if (its.rank == 0) return site_.post({its.seat, std::move(order)});
  world_->link().send(its.rank, SeatOrder{its.seat, std::move(order)});
}

std::optional<Roster::Heard> Roster::receive(Clock::time_point deadline) {
  constexpr Seconds glance{0.02};  // a signal handler cannot notify a condition variable
  const bool has_others = world_ != nullptr && world_->link().size() > 1;
  for (;;) {
    std::size_t rank = 0;
    std::optional<SeatReport> heard = site_.take_report(Seconds(0));
    if (auto letter = !heard && has_others ? world_->poll() : std::nullopt) {
      rank = letter->sender;
      heard = std::get<SeatReport>(std::move(letter->message));
    }
    if (!heard) heard = site_.take_report(has_others ? world_->link().nap() : glance);
    stop_.throw_if_raised();  // before a trial is believed that the signal may have ended
    if (heard) {
      const std::size_t member = first_of_rank_[rank] + heard->seat;
      if (members_[member].dropped.empty()) return Heard{member, std::move(heard->report)};
    } else if (Clock::now() >= deadline) {
      return std::nullopt;
    }
  }
}

void Roster::drop(std::size_t member, const Complaint& complaint) {
  members_[member].dropped = complaint.cause;
  untold_[complaint.cause + (complaint.fix.empty() ? "" : "\n  fix: " + complaint.fix)].push_back(
      name_of(member));
}

void Roster::tell_of_drops() {
  constexpr std::size_t most_named = 4;
  for (auto& [reason, names] : std::exchange(untold_, {})) {
    if (names.size() > most_named) {
      names[most_named - 1] = format("and {} more", names.size() - most_named + 1);
      names.resize(most_named);
    }
    note_(format("dropped {}: {}", join(names, ", "), reason));
  }
}

}  // namespace trimtab::core
