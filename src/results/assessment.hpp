#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"

namespace trimtab::core {

// Every share is of the run's wall time, from 0 to 1.
struct Hotspot {
  std::string name;
  std::string module;
  // "serial", "parallel", "mpi", "cuda_kernel", "cuda_copy" or "cuda_driver".
  std::string kind;
  double share = 0;
  double threads = 1;       // that ran it at once, on average
  std::string gpu_library;  // that does the same job
};

struct TimedRegion {
  std::string name;
  std::string kind;
  std::string place;
  std::uint64_t calls = 0;
  double share = 0;
};

struct ScalingPoint {
  std::int64_t workers = 1;
  Milliseconds time{0};
};

// Where one run of a program spent its time.
struct Assessment {
  Milliseconds time{0};
  std::int64_t cores = 1;         // for the bounds
  std::vector<Hotspot> hotspots;  // the largest first
  std::vector<TimedRegion> regions;
  double waiting = 0;  // no thread was running
  std::size_t ranks = 0;
  std::optional<double> computation_to_communication;
  std::vector<ScalingPoint> scaling;  // from one worker up
  std::vector<std::string> notes;
};

// What the whole program gains if the hotspot takes no time.
[[nodiscard]] double amdahl_limit(const Hotspot& hotspot);
// If it runs perfectly on this many cores, for the same work; and for work that grows with them.
[[nodiscard]] double amdahl_at(const Hotspot& hotspot, std::int64_t cores);
[[nodiscard]] double gustafson_at(const Hotspot& hotspot, std::int64_t cores);

// The serial hotspots that are worth a thought, the largest first.
[[nodiscard]] std::vector<const Hotspot*> candidates(const Assessment& assessment);

// Of Amdahl's law, by least squares. Empty with fewer than two points.
[[nodiscard]] std::optional<double> serial_fraction(const std::vector<ScalingPoint>& scaling);

// The pointers lead into the assessments, and are null where there is no such hotspot.
struct Gain {
  double speedup = 1;
  const Hotspot* improved = nullptr;  // as it was before: the one that lost the most time
  const Hotspot* next = nullptr;      // the largest now, other than that
};
[[nodiscard]] Gain compare(const Assessment& before, const Assessment& now);

}  // namespace trimtab::core
