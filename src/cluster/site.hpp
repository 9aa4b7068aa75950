#pragma once

#include <deque>

#include "cluster/seat.hpp"

namespace trimtab::core {

// Whether --device asks for more than one.
[[nodiscard]] bool lists_devices(const std::string& choice);

// The seats of one process, and the compilers that they share.
class Site {
 public:
  // `placement` is empty without MPI. Throws if a device is missing.
  Site(Problem problem, const SiteTerms& terms, const std::optional<Placement>& placement,
       const StopFlag& stop);
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site() { closing_.raise(); }

  [[nodiscard]] std::size_t size() const { return seats_.size(); }
  [[nodiscard]] const Seat& seat(std::size_t number) const { return seats_.at(number); }
  void post(SeatOrder order);
  [[nodiscard]] std::optional<SeatReport> take_report(Seconds patience) {
    return reports_.take(patience);
  }

 private:
  Problem problem_;
  StopFlag closing_;
  Mailbox<SeatReport> reports_;
  std::deque<Seat> seats_;
};

}  // namespace trimtab::core
