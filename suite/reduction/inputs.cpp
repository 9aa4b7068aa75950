#include <cstdint>

// Scattered whole numbers from -64 to 64, without 0. Sums of them stay far below 2^24, so floats
// hold them exactly in any order of addition: no tolerance is needed, and one lost element shows.
void make_summands(float* x, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    std::uint64_t bits = i + 1;
    for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 29)) * 0x9e3779b97f4a7c15U;
    const int drawn = static_cast<int>(bits >> 57) - 64;
    x[i] = static_cast<float>(drawn < 0 ? drawn : drawn + 1);
  }
}
