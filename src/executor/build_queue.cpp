#include "executor/build_queue.hpp"

namespace trimtab::core {
namespace {

// How many variants are ordered for each compiler. On the host, a batch is built and then measured,
// and compilers idle at the end of each. On a GPU, the queue must last while the device starts.
constexpr std::size_t batch_per_job = 4;
constexpr std::size_t queue_per_job = 16;

}  // namespace

std::size_t BuildQueue::vacancies(bool just_in_time) const {
  const std::size_t jobs = pool_.jobs();
  if (take_turns_) return points_.empty() ? (just_in_time ? 1 : batch_per_job) * jobs : 0;
  // One more than there are compilers, for the one that is on the device.
  return (just_in_time ? jobs + 1 : queue_per_job * jobs) - points_.size();
}

void BuildQueue::add(Point point, BuildPool::Ticket ticket) {
  tickets_.push_back(std::move(ticket));
  points_.push_back(std::move(point));
}

std::optional<Point> BuildQueue::take_ready(Clock::time_point deadline) {
  if (points_.empty()) return std::nullopt;
  if (take_turns_ && !pool_.wait_until_idle(deadline)) return std::nullopt;
  const auto position = pool_.wait_for_any(tickets_, deadline);
  if (!position) return std::nullopt;
  const auto offset = static_cast<std::ptrdiff_t>(*position);
  Point point = std::move(points_[*position]);
  points_.erase(points_.begin() + offset);
  tickets_.erase(tickets_.begin() + offset);
  return point;
}

void BuildQueue::cancel() {
  points_.clear();
  tickets_.clear();
  pool_.cancel();
}

}  // namespace trimtab::core
