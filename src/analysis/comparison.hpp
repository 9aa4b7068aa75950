#pragma once

#include "analysis/standings.hpp"

namespace trimtab::core {

// The tuners on one problem.
struct Contest {
  std::string problem;  // as it was typed
  Tuning subject;       // with no trials
  bool is_recording = false;
  std::uint64_t space_size = 0;
  Marks marks;
  TrueCosts costs;
  std::vector<Standing> standings;
};

struct Comparison {
  std::vector<Contest> contests;
  std::vector<NamedText> stores;   // by tuner
  std::vector<NamedText> skipped;  // a tuner, and why
  std::uint64_t seeds = 0;
};

}  // namespace trimtab::core
