#include <cmath>

void md_reference(float* forces, const float* positions, const int* neighbours, int atoms,
                  int listed) {
  for (int atom = 0; atom < atoms; ++atom) {
    double force[4] = {};
    for (int k = 0; k < listed; ++k) {
      const int other = neighbours[k * atoms + atom];
      double offset[3];
      double squared = 0;
      for (int axis = 0; axis < 3; ++axis) {
        offset[axis] = double{positions[4 * atom + axis]} - positions[4 * other + axis];
        squared += offset[axis] * offset[axis];
      }
      if (squared >= 16) continue;
      const double strength = std::pow(squared, -4) * (1.5 * std::pow(squared, -3) - 2);
      for (int axis = 0; axis < 3; ++axis) force[axis] += offset[axis] * strength;
    }
    for (int axis = 0; axis < 4; ++axis) forces[4 * atom + axis] = static_cast<float>(force[axis]);
  }
}
