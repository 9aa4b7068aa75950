#pragma once

#include "os/files.hpp"

namespace trimtab::core {

// Forks, and returns only in the child, so it must be called before any thread is started.
//
// The parent stays as a warden that runs none of the user's code. When the child ends, or the other
// end of `channel` is closed (which kill -9 of the tuner does too), it kills every descendant, also
// those that left the process group, removes `scratch`, and ends as the child did.
void continue_under_warden(int channel, const Path& scratch);

// After the first call, the second ends and reaps all that this process has started, at any remove.
void adopt_orphans();
void kill_descendants();

}  // namespace trimtab::core
