#pragma once

#include <unordered_map>

#include "search/prior_model.hpp"

namespace trimtab::core {

// A model of the ranks of the costs, over a pool of candidate points.
class Surrogate {
 public:
  struct Candidate {
    Point point;
    float oddness = 0;
    float prior_score = 0;
    bool is_taken = false;
  };

  // `prior` may be null. It must outlive this object.
  Surrogate(Encoding encoding, PriorModel* prior, std::size_t most_candidates,
            std::size_t most_data);

  [[nodiscard]] const std::vector<Candidate>& candidates() const { return candidates_; }
  // Those that it has already are passed over, as are any for which there is no room.
  void add_candidates(std::vector<Point> points);
  // There is room for `most_data` of these, on top of the candidates.
  void add_data(const std::vector<Point>& points);

  // `costs` are the data's, in the order they were added: NaN for one that has not come, and
  // infinity for a failure.
  void fit(const std::vector<double>& costs);
  // The candidate with the greatest expected improvement, or null if all are taken. Sizes that are
  // not powers of two are thought worse by `lean` each.
  [[nodiscard]] const Candidate* most_promising(float lean) const;

 private:
  void add(std::vector<Point> points, std::size_t room);
  [[nodiscard]] float expected_before_data(std::size_t candidate) const;

  Encoding encoding_;
  PriorModel* prior_;
  std::size_t most_candidates_;
  GaussianProcess process_;
  std::vector<Candidate> candidates_;
  std::unordered_map<Point, std::size_t, PointHash> positions_;
  std::vector<std::size_t> data_;
  float to_beat_ = 0;
};

}  // namespace trimtab::core
