#include "../common/random.hpp"

// In the unit cube, with a total mass near 1.
void make_bodies(float* bodies, float* body_arrays, int n) {
  Random random;
  for (int body = 0; body < n; ++body) {
    for (int field = 0; field < 4; ++field) {
      const float drawn = random.fraction();
      bodies[4 * body + field] = body_arrays[field * n + body] =
          field < 3 ? drawn : (0.5F + drawn) / n;
    }
  }
}
