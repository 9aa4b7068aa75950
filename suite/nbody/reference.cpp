#include <cmath>

void nbody_reference(float* next_bodies, float* next_velocities, const float* bodies,
                     const float* velocities, int n, float time_step, float softening) {
#pragma omp parallel for
  for (int body = 0; body < n; ++body) {
    double acceleration[3] = {};
    for (int other = 0; other < n; ++other) {
      double offset[3];
      double squared = softening;
      for (int axis = 0; axis < 3; ++axis) {
        offset[axis] = double{bodies[4 * other + axis]} - bodies[4 * body + axis];
        squared += offset[axis] * offset[axis];
      }
      const double pull = bodies[4 * other + 3] / (squared * std::sqrt(squared));
      for (int axis = 0; axis < 3; ++axis) acceleration[axis] += pull * offset[axis];
    }
    for (int axis = 0; axis < 3; ++axis) {
      const double velocity = velocities[4 * body + axis] + time_step * acceleration[axis];
      next_velocities[4 * body + axis] = static_cast<float>(velocity);
      next_bodies[4 * body + axis] =
          static_cast<float>(bodies[4 * body + axis] + time_step * velocity);
    }
    next_velocities[4 * body + 3] = 0;
    next_bodies[4 * body + 3] = bodies[4 * body + 3];
  }
}
