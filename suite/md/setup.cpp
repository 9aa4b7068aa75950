#include <algorithm>
#include <stdexcept>
#include <utility>
#include <vector>

#include "../common/random.hpp"

namespace {

// Coordinates are whole numbers of ticks. A squared distance near the cut-off is then exact in a
// float, fused or not, so that every processor agrees on which pairs count.
constexpr int ticks_per_unit = 256;
// At this density the 128th neighbour is near the cut-off, and no pair is so close that its force
// drowns the others.
constexpr int spacing = 320;
constexpr int jitter = 38;

struct Lattice {
  int atoms;
  int side;
  std::vector<int> ticks;  // x, y and z of each atom

  // Those up to `reach` cells away, each after its squared distance.
  std::vector<std::pair<int, int>> around(int atom, int reach) const {
    const int cell[] = {atom % side, atom / side % side, atom / side / side};
    const auto low = [&](int axis) { return std::max(cell[axis] - reach, 0); };
    const auto high = [&](int axis) { return std::min(cell[axis] + reach, side - 1); };
    std::vector<std::pair<int, int>> found;
    for (int z = low(2); z <= high(2); ++z) {
      for (int y = low(1); y <= high(1); ++y) {
        for (int x = low(0); x <= high(0); ++x) {
          const int other = (z * side + y) * side + x;
          if (other != atom && other < atoms)
            found.emplace_back(squared_distance(atom, other), other);
        }
      }
    }
    return found;
  }

  int squared_distance(int atom, int other) const {
    int sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const int offset = ticks[3 * atom + axis] - ticks[3 * other + axis];
      sum += offset * offset;
    }
    return sum;
  }
};

Lattice jittered_lattice(int atoms) {
  int side = 1;
  while (side * side * side < atoms) ++side;
  Random random;
  std::vector<int> ticks;
  for (int atom = 0; atom < atoms; ++atom) {
    for (const int cell : {atom % side, atom / side % side, atom / side / side}) {
      ticks.push_back(cell * spacing + random.between(-jitter, jitter));
    }
  }
  return {atoms, side, std::move(ticks)};
}

}  // namespace

// An atom's list is the nearest atoms of the cells around it, in the order of their numbers. Its
// k-th entry is at k * atoms + atom.
void make_atoms(float* positions, float* position_texture, int* neighbours, int atoms, int listed) {
  if (listed >= atoms) throw std::invalid_argument("there must be more atoms than are listed");
  const Lattice lattice = jittered_lattice(atoms);
#pragma omp parallel for
  for (int atom = 0; atom < atoms; ++atom) {
    for (int axis = 0; axis < 3; ++axis) {
      positions[4 * atom + axis] = position_texture[4 * atom + axis] =
          static_cast<float>(lattice.ticks[3 * atom + axis]) / ticks_per_unit;
    }
    std::vector<std::pair<int, int>> near;
    for (int reach = 3; static_cast<int>(near.size()) < listed; ++reach) {
      near = lattice.around(atom, reach);
    }
    std::nth_element(near.begin(), near.begin() + listed, near.end());
    near.resize(listed);
    std::sort(near.begin(), near.end(), [](auto a, auto b) { return a.second < b.second; });
    for (int k = 0; k < listed; ++k) neighbours[k * atoms + atom] = near[k].second;
  }
}
