#pragma once

#include "executor/executor.hpp"
#include "study/ledger.hpp"

namespace trimtab::core {

struct ConfirmOptions {
  std::optional<std::uint32_t> rounds;  // exactly this many, for every finalist
  Seconds time{0};                      // no round starts after this, once there are six
  std::uint64_t seed = 0;
};

// Checks the best few configurations at the check sizes, then times them and the default afresh, in
// shuffled rounds. The search's own figures favour whichever was luckiest, so they are replaced.
// A finalist that fails is recorded as failed, and the next best takes its place.
void confirm_finalists(Executor& executor, Ledger& ledger, const ConfirmOptions& options);

}  // namespace trimtab::core
