#pragma once

#include <thread>

#include "cluster/mailbox.hpp"
#include "cluster/messages.hpp"
#include "results/figures.hpp"

namespace trimtab::core {

// A thread that drives one executor, on one device, as it is ordered to.
class Seat {
 public:
  struct Terms {
    std::size_t number = 0;
    SiteTerms site;           // its options name this seat's device
    std::size_t sharers = 1;  // the seats that its compilers serve
  };

  // The workshop's stop flag must be raised before this is destroyed.
  Seat(const Problem& problem, Terms terms, std::shared_ptr<Workshop> workshop,
       Mailbox<SeatReport>& reports);
  Seat(const Seat&) = delete;
  Seat& operator=(const Seat&) = delete;
  ~Seat();

  void post(SeatOrder order) { orders_.post(std::move(order)); }
  // Its executor's, once it has reported Opened and until its next order.
  [[nodiscard]] const Executor* executor() const { return executor_.get(); }

 private:
  void serve();
  void obey(const orders::Open& order);
  void obey(const orders::Build& order);
  void obey(const orders::Measure& order);
  void obey(const orders::Cancel& order);
  void obey(const orders::AskChecksum& order);
  void report(decltype(SeatReport::report) report);

  const Problem& problem_;
  Terms terms_;
  std::shared_ptr<Workshop> workshop_;
  Mailbox<SeatReport>& reports_;
  Mailbox<std::optional<SeatOrder>> orders_;  // an empty one ends the thread
  std::unique_ptr<Executor> executor_;
  Tuning tuning_;  // no trials: only what a cost is computed from
  std::optional<Figures> figures_;
  std::size_t building_ = 0;
  std::thread thread_;
};

}  // namespace trimtab::core
