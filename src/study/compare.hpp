#pragma once

#include "analysis/comparison.hpp"
#include "study/subject.hpp"
#include "study/tuners.hpp"

namespace trimtab::core {

struct NamedSubject {
  std::string name;
  std::function<std::unique_ptr<Subject>()> open;
};

struct CompareOptions {
  std::vector<Tuner> tuners;
  Budget budget;  // in trials or percent
  std::uint64_t first_seed = 0;
  std::uint64_t seeds = 1;
  Path folder;  // for the stores
};

// Sets each tuner to search each subject, once for each seed, and then times what they found
// afresh. A search that is already in a tuner's store is not run again. It changes $XDG_CACHE_HOME
// meanwhile. Throws if no tuner can run.
[[nodiscard]] Comparison compare(const std::vector<NamedSubject>& subjects,
                                 const CompareOptions& options, const StopFlag& stop,
                                 Listener& listener);

}  // namespace trimtab::core
