#include "../common/random.hpp"

// Scattered whole numbers from -64 to 64, without 0. Sums of them stay far below 2^24, so floats
// hold them exactly in any order of addition: no tolerance is needed, and one lost element shows.
void make_summands(float* x, int n) {
  Random random;
  for (int i = 0; i < n; ++i) {
    const int drawn = random.between(-64, 63);
    x[i] = static_cast<float>(drawn < 0 ? drawn : drawn + 1);
  }
}
