#include <cmath>
#include <utility>

#include "../common/random.hpp"

namespace {

// Coordinates are whole numbers of at most this size. A cross product is then at most 2^24, and
// exact in a float, fused or not, so that all processors agree even about a point on an edge.
constexpr int extent = 2048;

// Walks once around a square. Sines would differ in their last bit between libraries.
std::pair<int, int> direction(int vertex) {
  int x = VERTICES;
  int y = 2 * (4 * vertex % VERTICES) - VERTICES;
  for (int turn = 0; turn < 4 * vertex / VERTICES; ++turn) x = -std::exchange(y, x);
  return {x, y};
}

}  // namespace

// A star with rays of random length, and points all over the square around it.
void make_shapes(float* points, float* polygon, int n) {
  Random random;
  for (int vertex = 0; vertex < VERTICES; ++vertex) {
    const auto [x, y] = direction(vertex);
    const double scale = random.between(extent / 2, extent) / std::sqrt(x * x + y * y);
    polygon[2 * vertex] = static_cast<float>(std::lround(scale * x));
    polygon[2 * vertex + 1] = static_cast<float>(std::lround(scale * y));
  }
  for (int i = 0; i < 2 * n; ++i) points[i] = static_cast<float>(random.between(-extent, extent));
}
