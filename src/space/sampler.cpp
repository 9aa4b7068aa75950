#include "space/sampler.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_set>
#include <utility>

namespace trimtab::core::space {
namespace {

constexpr Work work_of_draw = 4;
constexpr Work longest_scan = 50'000'000;

double log_of(std::size_t number) { return std::log(static_cast<double>(number)); }

// Weights that add up to 1, flattened until they rest on a third of the samples or more: raw
// importance weights often rest on one.
std::vector<double> tempered(const std::vector<double>& log_weights) {
  const double largest = std::ranges::max(log_weights);
  std::vector<double> weights(log_weights.size());
  for (double exponent = 1;; exponent *= 0.7) {
    double sum = 0;
    double sum_of_squares = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      weights[i] = std::exp(exponent * (log_weights[i] - largest));
      sum += weights[i];
      sum_of_squares += weights[i] * weights[i];
    }
    if (3 * sum * sum < static_cast<double>(weights.size()) * sum_of_squares) continue;
    for (double& weight : weights) weight /= sum;
    return weights;
  }
}

}  // namespace

Sampler::Sampler(Route route, std::optional<Point> example, Work allowance, Checker& checker)
    : route_(std::move(route)), example_(std::move(example)) {
  for (const Level& level : route_.levels()) proposals_.emplace_back(level.domain.size());
  Random random(0);
  if (try_rejection(allowance / 4, random, checker)) return;
  method_ = Method::guided;
  if (try_guided(allowance / 4 * 3, random, checker)) return;
  method_ = Method::walk;
  try_walk(allowance / 20, random, checker);
}

bool Sampler::draw(Random& random, Checker& checker) const {
  if (method_ == Method::rejection) return draw_from_product(random, checker);
  return method_ == Method::guided ? draw_guided(random, checker) : walk(random, checker);
}

bool Sampler::try_rejection(Work allowance, Random& random, Checker& checker) {
  constexpr std::size_t plenty = 100'000;  // hits, for an error of 0.3%
  constexpr std::size_t enough = 100;
  const Work last_work = checker.work() + allowance;
  std::size_t draws = 0;
  std::size_t hits = 0;
  for (; hits < plenty && checker.work() <= last_work; ++draws) {
    if (!draw_from_product(random, checker)) continue;
    accept(checker);
    ++hits;
  }
  if (hits < enough && hits * enough < draws) return false;
  double logarithm = log_of(hits) - log_of(draws);
  for (const Level& level : route_.levels()) logarithm += log_of(level.domain.size());
  estimate_ = Count::from_logarithm(logarithm);
  return true;
}

// Knuth's estimator of a tree's size, with proposals improved by the cross-entropy method. The
// last round, which gives the estimate, has half of the work.
bool Sampler::try_guided(Work allowance, Random& random, Checker& checker) {
  constexpr Work learning_rounds = 8;
  constexpr std::size_t plenty = 5000;
  const Work last_work = checker.work() + allowance;
  std::vector<Probe> probes;
  std::size_t attempts = 0;
  const auto probe_for = [&](Work work) {
    const Work end = std::min(checker.work() + work, last_work);
    probes.clear();
    for (attempts = 0; probes.size() < plenty && checker.work() < end; ++attempts) {
      std::optional<Probe> reached = probe(last_work + allowance, random, checker);
      if (!reached) continue;
      accept(checker);
      probes.push_back(std::move(*reached));
    }
  };
  for (Work round = 0; round <= learning_rounds; ++round) {
    probe_for(round < learning_rounds ? allowance / 2 / learning_rounds : allowance);
    if (probes.empty()) continue;
    Count total;
    for (const Probe& reached : probes) total = total + Count::from_logarithm(reached.log_weight);
    estimate_ = Count::from_logarithm(std::max(0.0, total.logarithm() - log_of(attempts)));
    learn(probes);
  }
  return !estimate_.is_zero();
}

void Sampler::learn(const std::vector<Probe>& probes) {
  constexpr std::size_t fewest_to_learn_from = 10;
  if (probes.size() < fewest_to_learn_from) return;
  std::vector<double> log_weights;
  log_weights.reserve(probes.size());
  for (const Probe& reached : probes) log_weights.push_back(reached.log_weight);
  const std::vector<double> weights = tempered(log_weights);
  std::vector<Proposal::Vote> votes(probes.size());
  for (std::size_t level = 0; level < proposals_.size(); ++level) {
    for (std::size_t i = 0; i < votes.size(); ++i)
      votes[i] = {probes[i].indices[level], weights[i]};
    proposals_[level].learn(votes);
  }
}

// A walk cannot tell how many points there are, so the estimate is the number that it met.
void Sampler::try_walk(Work allowance, Random& random, Checker& checker) {
  if (!example_) return;
  checker.set(*example_);
  std::unordered_set<std::size_t> met = {PointHash()(checker.point())};
  for (const Work last_work = checker.work() + allowance; checker.work() < last_work;) {
    if (!walk(random, checker)) continue;
    accept(checker);
    met.insert(PointHash()(checker.point()));
  }
  estimate_ = Count::from_logarithm(log_of(met.size()));
}

void Sampler::accept(Checker& checker) {
  if (!example_) example_ = checker.point();
  if (!checker.has_faulted()) return;
  for (std::size_t level = 0; level < proposals_.size(); ++level) {
    route_.raise_fault(level, checker);
  }
}

bool Sampler::allows(std::size_t level, std::size_t index, Checker& checker) const {
  checker.add_work(work_of_draw);
  return route_.step(level, route_.levels()[level].domain[index], checker) != Verdict::fails;
}

bool Sampler::draw_from_product(Random& random, Checker& checker) const {
  for (std::size_t level = 0; level < proposals_.size(); ++level) {
    if (!allows(level, random.below(route_.levels()[level].domain.size()), checker)) return false;
  }
  return true;
}

// Gives what `probe` gives, but scans a level only when a few tries fail.
bool Sampler::draw_guided(Random& random, Checker& checker) const {
  const Work last_work = checker.work() + longest_scan;
  for (std::size_t level = 0; level < proposals_.size(); ++level) {
    bool is_set = false;
    std::size_t tries = 1 + route_.levels()[level].domain.size() / 2;
    for (; !is_set && tries > 0 && checker.work() < last_work; --tries) {
      is_set = allows(level, proposals_[level].draw(random), checker);
    }
    if (!is_set && !scan(level, checker.work() + longest_scan, random, checker)) return false;
  }
  return true;
}

std::optional<Sampler::Probe> Sampler::probe(Work last_work, Random& random,
                                             Checker& checker) const {
  Probe reached;
  for (std::size_t level = 0; level < proposals_.size(); ++level) {
    const std::optional<Choice> choice = scan(level, last_work, random, checker);
    if (!choice) return std::nullopt;
    reached.indices.push_back(choice->index);
    reached.log_weight -= std::log(choice->chance);
  }
  return reached;
}

// Tries every value of the level, and sets one of those allowed, in proportion to its proposal.
std::optional<Sampler::Choice> Sampler::scan(std::size_t level, Work last_work, Random& random,
                                             Checker& checker) const {
  const Level& here = route_.levels()[level];
  std::size_t chosen = 0;
  double total = 0;
  for (std::size_t index = 0; index < here.domain.size(); ++index) {
    if (checker.work() > last_work) return std::nullopt;
    if (!allows(level, index, checker)) continue;
    const double chance = proposals_[level].chance(index);
    total += chance;
    if (random.uniform() * total < chance) chosen = index;
  }
  if (total == 0) return std::nullopt;
  checker.set(here.parameter, here.domain[chosen]);
  return Choice{chosen, proposals_[level].chance(chosen) / total};
}

bool Sampler::walk(Random& random, Checker& checker) const {
  const std::span<const Level> levels = route_.levels();
  const Point start = checker.point();
  for (std::uint64_t changes = 1 + random.below(2); changes > 0; --changes) {
    const Level& level = levels[random.below(levels.size())];
    const std::span<const std::uint32_t> domain = level.domain;
    const std::size_t from =
        std::ranges::lower_bound(domain, start[level.parameter]) - domain.begin();
    // Short moves and long ones are equally likely.
    const std::size_t reach = std::size_t{1} << random.below(std::bit_width(domain.size()));
    const std::size_t to = from + domain.size() - reach + random.below(2 * reach + 1);
    checker.set(level.parameter, domain[to % domain.size()]);
  }
  checker.add_work(work_of_draw * start.size());
  for (std::size_t level = 0; level < levels.size(); ++level) {
    if (route_.step(level, checker.point()[levels[level].parameter], checker) == Verdict::fails) {
      checker.set(start);
      return false;
    }
  }
  return true;
}

}  // namespace trimtab::core::space
