#pragma once

#include "store/store.hpp"
#include "study/tune.hpp"

namespace trimtab::core {

// Starts a run in the store, gives `tuning` the trials that still hold, and says what has changed.
// If `only` is given, trials of other configurations are passed over.
void resume(Store& store, Tuning& tuning, const Executor& executor, const TuneOptions& options,
            Listener& listener, const std::vector<Point>* only = nullptr);

}  // namespace trimtab::core
