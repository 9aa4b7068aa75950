#include "openmp.hpp"

#include <cstdlib>

#include "tuned.h"

void find_potentials(float* potential, const float* x, const float* y, int n) {
  // A device that the header does not know gets the fallback.
  const bool ran = tuned::dispatch(tuned::lookup("", n), [&](auto chosen) {
    potentials_by_tiles<decltype(chosen)::value.tile>(potential, x, y, n);
  });
  if (!ran) std::abort();
}
