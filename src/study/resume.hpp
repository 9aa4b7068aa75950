#pragma once

#include "store/store.hpp"
#include "study/tune.hpp"

namespace trimtab::core {

// Starts a run in the store, gives `tuning` the trials that still hold, and says what has changed.
void resume(Store& store, Tuning& tuning, const Executor& executor, const TuneOptions& options,
            Listener& listener);

}  // namespace trimtab::core
