// The potential energy of each star in a cluster. cycle.sh assesses it, tunes it and rebuilds it.
#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

// One of serial.cpp, openmp.cpp and cuda.cu.
void find_potentials(float* potential, const float* x, const float* y, int n);

int main() {
  constexpr int n = 16384;
  std::minstd_rand random;
  std::uniform_real_distribution<float> anywhere;
  // The cluster is the middle of a much larger sky.
  std::vector<float> sky(1 << 20);
  for (float& place : sky) place = anywhere(random);
  std::sort(sky.begin(), sky.end());
  const std::vector<float> x(sky.begin() + (sky.size() - n) / 2,
                             sky.begin() + (sky.size() + n) / 2);
  std::vector<float> y(n);
  for (float& place : y) place = anywhere(random);

  std::vector<float> potential(n);
  for (int step = 0; step < 4; ++step) find_potentials(potential.data(), x.data(), y.data(), n);
  std::printf("deepest potential %.3g\n", *std::max_element(potential.begin(), potential.end()));
}
