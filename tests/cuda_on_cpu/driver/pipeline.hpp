#pragma once

namespace cuda_on_cpu {

// For a thread that exits, whether or not it committed them.
void land_all_copies();

}  // namespace cuda_on_cpu
