#include "results/assessment.hpp"

#include <algorithm>

namespace trimtab::core {
namespace {

// The cores that it could still be spread over.
double room(const Hotspot& hotspot, std::int64_t cores) {
  return std::max(static_cast<double>(cores) / hotspot.threads, 1.0);
}

}  // namespace

double amdahl_limit(const Hotspot& hotspot) { return 1 / (1 - hotspot.share); }

double amdahl_at(const Hotspot& hotspot, std::int64_t cores) {
  return 1 / (1 - hotspot.share + (hotspot.share / room(hotspot, cores)));
}

double gustafson_at(const Hotspot& hotspot, std::int64_t cores) {
  return 1 - hotspot.share + (hotspot.share * room(hotspot, cores));
}

std::vector<const Hotspot*> candidates(const Assessment& assessment) {
  constexpr double least_share = 0.03;
  std::vector<const Hotspot*> found;
  for (const Hotspot& hotspot : assessment.hotspots) {
    if (hotspot.kind == "serial" && hotspot.share >= least_share) found.push_back(&hotspot);
  }
  return found;
}

// T(n) / T(1) - 1 / n = f (1 - 1 / n).
std::optional<double> serial_fraction(const std::vector<ScalingPoint>& scaling) {
  if (scaling.size() < 2) return std::nullopt;
  double products = 0;
  double squares = 0;
  for (const auto& [workers, time] : scaling) {
    const double ideal = 1 / static_cast<double>(workers);
    products += (1 - ideal) * ((time / scaling.front().time) - ideal);
    squares += (1 - ideal) * (1 - ideal);
  }
  return std::clamp(products / squares, 0.0, 1.0);
}

Gain compare(const Assessment& before, const Assessment& now) {
  Gain gain{.speedup = before.time / now.time};
  Milliseconds most_saved = 0.03 * before.time;  // less than that is the samples' noise
  for (const Hotspot& old : before.hotspots) {
    Milliseconds saved = old.share * before.time;
    for (const Hotspot& hotspot : now.hotspots)
      saved -= (hotspot.name == old.name ? hotspot.share : 0) * now.time;
    if (saved <= most_saved) continue;
    most_saved = saved;
    gain.improved = &old;
  }
  const auto next = std::ranges::find_if(now.hotspots, [&](const Hotspot& hotspot) {
    return hotspot.kind != "cuda_driver" &&
           (gain.improved == nullptr || hotspot.name != gain.improved->name);
  });
  if (next != now.hotspots.end()) gain.next = &*next;
  return gain;
}

}  // namespace trimtab::core
