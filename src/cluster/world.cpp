#include "cluster/world.hpp"

#include <set>
#include <thread>

#include "cluster/launcher.hpp"
#include "cluster/shipping.hpp"

namespace trimtab::core {

// Each says hello before anything else, and at once, so this wait needs no way out.
World::World(Link& link, const StopFlag& stop) : link_(link), stop_(stop), ranks_(link.size()) {
  ranks_.front() = link.hello();
  for (std::size_t heard = 1; heard < link.size();) {
    auto letter = link.poll();
    if (auto* hello = letter ? std::get_if<notices::Hello>(&letter->message) : nullptr) {
      ranks_[letter->sender] = std::move(*hello);
      ++heard;
    } else if (letter) {
      is_interrupted_ = true;
    } else {
      std::this_thread::sleep_for(link.nap());
    }
  }
  run_on(placement(0).cores);
}

// A rank's last word is that it has left, so nothing is under way when MPI ends.
World::~World() try {
  for (std::size_t rank = 1; rank < link_.size(); ++rank) link_.send(rank, notices::Dismiss{});
  for (std::size_t gone = 1; gone < link_.size();) {
    if (const auto letter = link_.poll()) {
      gone += std::holds_alternative<notices::Left>(letter->message) ? 1 : 0;
    } else {
      std::this_thread::sleep_for(link_.nap());
    }
  }
} catch (const std::exception&) {
  std::_Exit(2);  // the launcher then ends the others
}

Placement World::placement(std::size_t rank) const {
  Placement placement{.neighbours = 0};
  std::set<int> cores;
  for (std::size_t other = 0; other < ranks_.size(); ++other) {
    if (ranks_[other].node != ranks_[rank].node) continue;
    if (other == rank) placement.position = placement.neighbours;
    ++placement.neighbours;
    cores.insert(ranks_[other].cores.begin(), ranks_[other].cores.end());
  }
  placement.cores.assign(cores.begin(), cores.end());
  return placement;
}

std::optional<Link::Letter> World::poll() {
  auto letter = link_.poll();
  is_interrupted_ |= letter && std::holds_alternative<notices::Interrupted>(letter->message);
  if (is_interrupted_) throw Stopped();
  return letter;
}

// One from each of the other ranks, by rank.
template <class Notice>
std::vector<Notice> World::gather() {
  std::vector<Notice> notices(link_.size());
  for (std::size_t heard = 1; heard < link_.size();) {
    stop_.throw_if_raised();
    if (auto letter = poll()) {
      notices[letter->sender] = std::get<Notice>(std::move(letter->message));
      ++heard;
    } else {
      std::this_thread::sleep_for(link_.nap());
    }
  }
  return notices;
}

std::vector<notices::Settled> World::brief(const SiteTerms& terms, const Manifest& manifest) {
  for (std::size_t rank = 1; rank < link_.size(); ++rank)
    link_.send(rank, notices::Briefing{terms, placement(rank), manifest});
  const auto needs = gather<notices::Needs>();
  std::vector<std::size_t> lacking;
  for (std::size_t rank = 1; rank < link_.size(); ++rank) {
    if (needs[rank].copy) lacking.push_back(rank);
  }
  send_files(link_, manifest, lacking, stop_);
  for (std::size_t rank = 1; rank < link_.size(); ++rank) link_.send(rank, notices::Begin{});
  return gather<notices::Settled>();
}

}  // namespace trimtab::core
