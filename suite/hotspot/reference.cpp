#include <algorithm>
#include <vector>

// No heat crosses the chip's edges.
void hotspot_reference(float* last, const float* first, const float* power, int width, int height,
                       int steps, float from_power, float along_x, float along_y, float to_ambient,
                       float ambient) {
  std::vector<double> now(first, first + width * height);
  std::vector<double> next(now.size());
  const auto at = [&](int x, int y) {
    return now[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
  };
  for (int step = 0; step < steps; ++step) {
#pragma omp parallel for
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const double own = at(x, y);
        next[y * width + x] = own + double{from_power} * power[y * width + x] +
                              along_x * (at(x - 1, y) + at(x + 1, y) - 2 * own) +
                              along_y * (at(x, y - 1) + at(x, y + 1) - 2 * own) +
                              to_ambient * (ambient - own);
      }
    }
    now.swap(next);
  }
  std::copy(now.begin(), now.end(), last);
}
