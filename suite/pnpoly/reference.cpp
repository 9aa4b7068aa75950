// Counts the edges strictly to the right of a point. An edge has its lower end, but not its upper.
void pnpoly_reference(int* inside, const float* points, const float* polygon, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    const double x = points[2 * i];
    const double y = points[2 * i + 1];
    int crossings = 0;
    for (int from = VERTICES - 1, to = 0; to < VERTICES; from = to++) {
      const double x0 = polygon[2 * from];
      const double y0 = polygon[2 * from + 1];
      const double x1 = polygon[2 * to];
      const double y1 = polygon[2 * to + 1];
      if ((y0 > y) != (y1 > y) && x - x0 < (x1 - x0) * (y - y0) / (y1 - y0)) ++crossings;
    }
    inside[i] = crossings % 2;
  }
}
