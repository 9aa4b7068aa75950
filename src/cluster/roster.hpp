#pragma once

#include <functional>

#include "cluster/member.hpp"
#include "cluster/site.hpp"
#include "cluster/world.hpp"

namespace trimtab::core {

// Every seat of a run, by number, and the way to it: a mailbox here, or MPI.
class Roster {
 public:
  using Note = std::function<void(const std::string&)>;
  struct Heard {
    std::size_t member = 0;
    decltype(SeatReport::report) report;
  };

  // It starts with the seats of `site`. `world` is null without MPI. Both must outlive it.
  Roster(Site& site, World* world, const StopFlag& stop, Note note);

  void add_rank(std::size_t rank, const notices::Settled& settled);
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] Member& operator[](std::size_t member) { return members_[member]; }
  // "cuda:1", or "cuda:1 of rank 3 on node7".
  [[nodiscard]] std::string name_of(std::size_t member) const;

  void send(std::size_t member, decltype(SeatOrder::order) order);
  // Empty at the deadline. It passes over what dropped members say. Throws Stopped.
  [[nodiscard]] std::optional<Heard> receive(Clock::time_point deadline = Clock::time_point::max());

  // It is not told of yet: if all are dropped, the fault is the problem's, and one error says so.
  void drop(std::size_t member, const Complaint& complaint);
  void tell_of_drops();

 private:
  Site& site_;
  World* world_;
  const StopFlag& stop_;
  Note note_;
  std::vector<Member> members_;
  std::vector<std::size_t> first_of_rank_;
  std::map<std::string, std::vector<std::string>> untold_;  // names, by the reason
};

}  // namespace trimtab::core
