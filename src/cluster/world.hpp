#pragma once

#include "cluster/link.hpp"

namespace trimtab::core {

// The ranks of a job, as rank 0 sees them. However its run ends, they are dismissed.
class World {
 public:
  // Waits to hear from them all, and takes the cores of this node.
  World(Link& link, const StopFlag& stop);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  [[nodiscard]] Link& link() { return link_; }
  [[nodiscard]] const notices::Hello& rank(std::size_t number) const { return ranks_[number]; }
  [[nodiscard]] Placement placement(std::size_t rank) const;

  // Has the others open their sites. Gives each rank's answer, with an empty one for rank 0.
  [[nodiscard]] std::vector<notices::Settled> brief(const SiteTerms& terms,
                                                    const Manifest& manifest);
  // Throws Stopped if a rank was interrupted.
  [[nodiscard]] std::optional<Link::Letter> poll();

 private:
  template <class Notice>
  [[nodiscard]] std::vector<Notice> gather();

  Link& link_;
  const StopFlag& stop_;
  std::vector<notices::Hello> ranks_;
  bool is_interrupted_ = false;
};

}  // namespace trimtab::core
