#include "cluster/rota.hpp"

#include <algorithm>

namespace trimtab::core {

template <class Change>
void Rota::change(std::size_t seat, const Change& make) {
  Entry& entry = seats_[seat];
  const auto count = [&](std::ptrdiff_t sign) {
    for (Load* load : {&resources_[entry.resource], &all_}) {
      load->building += sign * std::ssize(entry.building);
      load->ready += sign * std::ssize(entry.ready);
      load->measuring += entry.is_measuring ? sign : 0;
    }
  };
  count(-1);
  make(entry);
  count(1);
}

void Rota::add(const Terms& terms) {
  std::size_t resource = resources_.size();
  if (!terms.resource.empty())
    resource = positions_.emplace(terms.resource, resource).first->second;
  if (resource == resources_.size()) resources_.emplace_back();
  seats_.push_back({terms, resource});
}

std::vector<Point> Rota::remove(std::size_t seat) {
  std::vector<Point> points;
  change(seat, [&](Entry& entry) {
    points = std::move(entry.building);
    points.insert(points.end(), entry.ready.begin(), entry.ready.end());
    entry = {.resource = entry.resource, .is_removed = true};
  });
  return points;
}

void Rota::clear_queues() {
  for (std::size_t seat = 0; seat < seats_.size(); ++seat) {
    change(seat, [](Entry& entry) {
      entry.building.clear();
      entry.ready.clear();
    });
  }
}

std::size_t Rota::room(std::size_t seat, bool just_in_time) const {
  const Entry& entry = seats_[seat];
  const auto [building, ready, measuring] = resources_[entry.resource];
  if (entry.is_removed || (entry.terms.in_rounds && building + ready + measuring > 0)) return 0;
  const std::size_t depth = just_in_time ? entry.terms.least_depth : entry.terms.full_depth;
  return depth - std::min(depth, entry.held());
}

void Rota::deal(std::size_t seat, const std::vector<Point>& points) {
  change(seat, [&](Entry& entry) {
    entry.building.insert(entry.building.end(), points.begin(), points.end());
  });
}

void Rota::note_ready(std::size_t seat, const Point& point) {
  change(seat, [&](Entry& entry) {
    if (std::erase(entry.building, point) > 0) entry.ready.push_back(point);
  });
}

bool Rota::may_measure(std::size_t seat) const {
  const Entry& entry = seats_[seat];
  const Load& load = resources_[entry.resource];
  return !entry.is_removed && load.measuring == 0 && (!entry.terms.in_rounds || load.building == 0);
}

Point Rota::take_ready(std::size_t seat) {
  Point point = seats_[seat].ready.front();
  change(seat, [](Entry& entry) { entry.ready.pop_front(); });
  return point;
}

void Rota::set_measuring(std::size_t seat, bool is_measuring) {
  change(seat, [&](Entry& entry) { entry.is_measuring = is_measuring; });
}

}  // namespace trimtab::core
