// Parallel Delaunay refinement: triangulates POINTS random points in a square, then adds points by
// Ruppert's rules until no angle is under 20.7 degrees, and checks the mesh. Both phases go in
// rounds: each new point grows its cavity (the triangles whose circumcircles hold it), cavities
// reserve their triangles by priority, and the winners are retriangulated side by side.
//
//   g++ -std=c++20 -O2 -g -fopenmp delaunay.cpp -o delaunay
//   ./delaunay [POINTS]

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numbers>
#include <numeric>
#include <vector>

#include "common.hpp"

// Exact geometry. Coordinates differ by at most 4 * side, so in_circle stays under 2^124.

using Wide = __int128;
constexpr std::int64_t side = 1 << 28;

struct Point {
  std::int64_t x;
  std::int64_t y;
};

Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
std::int64_t dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
std::int64_t cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }
std::int64_t squared(Point a) { return dot(a, a); }

// Twice the area of abc, positive if it turns anticlockwise.
std::int64_t orientation(Point a, Point b, Point c) { return cross(b - a, c - a); }

struct Triangle {
  Point a;
  Point b;
  Point c;
};

bool in_circle(const Triangle& triangle, Point point) {
  const Point a = triangle.a - point;
  const Point b = triangle.b - point;
  const Point c = triangle.c - point;
  return Wide{squared(a)} * cross(b, c) + Wide{squared(b)} * cross(c, a) +
             Wide{squared(c)} * cross(a, b) >
         0;
}

// Whether the smallest angle's sine is under sqrt(1/8), the bound for which refinement must end.
bool is_bad(const Triangle& triangle) {
  const auto [a, b, c] = triangle;
  const Wide ab = squared(b - a);
  const Wide bc = squared(c - b);
  const Wide ca = squared(a - c);
  const Wide twice_area = orientation(a, b, c);
  return 8 * twice_area * twice_area < std::max({ab * bc, bc * ca, ca * ab});
}

// Rounded to integers. A very distant centre is drawn in along a radius, which leaves it inside the
// circle and outside the square.
Point circumcentre(const Triangle& triangle) {
  const Point b = triangle.b - triangle.a;
  const Point c = triangle.c - triangle.a;
  const Wide divisor = 2 * Wide{cross(b, c)};
  Wide x = (Wide{squared(b)} * c.y - Wide{squared(c)} * b.y) / divisor;
  Wide y = (Wide{squared(c)} * b.x - Wide{squared(b)} * c.x) / divisor;
  while (std::max({x, -x, y, -y}) > 3 * side) {
    x /= 2;
    y /= 2;
  }
  return {triangle.a.x + static_cast<std::int64_t>(x), triangle.a.y + static_cast<std::int64_t>(y)};
}

// The mesh. Triangle t has the directed edges 3t, 3t + 1 and 3t + 2, in anticlockwise order.

constexpr int boundary = -1;

int next_edge(int edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }

struct Mesh {
  std::vector<Point> points{{0, 0}, {side, 0}, {side, side}, {0, side}};
  // For each edge, the point it starts at, and the opposite edge in the neighbouring triangle.
  std::vector<int> origin{0, 1, 2, 0, 2, 3};
  std::vector<int> twin{boundary, boundary, 3, 2, boundary, boundary};

  int edges() const { return static_cast<int>(origin.size()); }
  int triangles() const { return edges() / 3; }
  Point from(int edge) const { return points[origin[edge]]; }
  Point to(int edge) const { return from(next_edge(edge)); }
  Triangle triangle(int t) const { return {from(3 * t), from(3 * t + 1), from(3 * t + 2)}; }
};

// One round of insertions.

struct RimEdge {
  int from;
  int to;
  int outer_twin;
};

struct Cavity {
  Point point{};
  std::vector<int> triangles;
  std::vector<RimEdge> rim;  // anticlockwise
  // If so, the rim is open: it lacks the boundary edge on which the point lies.
  bool splits_boundary = false;
};

// A cavity has no point inside it, so its triangles form a tree and none is met twice.
void grow_across(const Mesh& mesh, int edge, Cavity& cavity) {
  const int twin = mesh.twin[edge];
  if (twin == boundary || !in_circle(mesh.triangle(twin / 3), cavity.point)) {
    cavity.rim.push_back({mesh.origin[edge], mesh.origin[next_edge(edge)], twin});
    return;
  }
  cavity.triangles.push_back(twin / 3);
  grow_across(mesh, next_edge(twin), cavity);
  grow_across(mesh, next_edge(next_edge(twin)), cavity);
}

// The circumcircle of triangle `seed` must hold the point.
void grow_cavity(const Mesh& mesh, Point point, int seed, Cavity& cavity) {
  cavity.point = point;
  cavity.triangles.assign(1, seed);
  cavity.rim.clear();
  cavity.splits_boundary = false;
  for (int edge = 3 * seed; edge < 3 * seed + 3; ++edge) grow_across(mesh, edge, cavity);
}

// Kept from round to round, which saves allocating cavities and clearing reservations.
struct Round {
  std::uint64_t number = 0;
  int candidates = 0;
  std::vector<Cavity> cavities;
  std::vector<std::uint64_t> reservations;  // for each triangle, the highest priority so far

  void begin(const Mesh& mesh, std::size_t count) {
    ++number;
    candidates = static_cast<int>(count);
    cavities.resize(std::max(cavities.size(), count));
    reservations.resize(mesh.triangles());
  }

  // Above all earlier rounds' priorities; then random, so that chains of losers are short; unique.
  std::uint64_t priority(int candidate) const {
    return number << 48 | (random_bits(number << 32 | candidate) >> 48) << 32 | candidate;
  }
};

void reserve_cavities(Round& round) {
#pragma omp parallel for
  for (int i = 0; i < round.candidates; ++i) {
    const std::uint64_t priority = round.priority(i);
    for (const int t : round.cavities[i].triangles)
      raise_atomically(round.reservations[t], priority);
  }
}

// What each candidate adds to the mesh: nothing if it lost.
struct Growth {
  std::vector<int> points;
  std::vector<int> triangles;
};

// A cavity wins if none of higher priority overlaps it or shares an edge with it.
Growth pick_winners(const Round& round) {
  Growth growth{std::vector<int>(round.candidates), std::vector<int>(round.candidates)};
#pragma omp parallel for
  for (int i = 0; i < round.candidates; ++i) {
    const Cavity& cavity = round.cavities[i];
    const std::uint64_t priority = round.priority(i);
    const auto is_taken = [&](int t) { return round.reservations[t] > priority; };
    const auto borders_taken = [&](const RimEdge& edge) {
      return edge.outer_twin != boundary && is_taken(edge.outer_twin / 3);
    };
    if (std::ranges::any_of(cavity.triangles, is_taken)) continue;
    if (std::ranges::any_of(cavity.rim, borders_taken)) continue;
    growth.points[i] = 1;
    growth.triangles[i] = static_cast<int>(cavity.rim.size() - cavity.triangles.size());
  }
  return growth;
}

// Joins the point to each rim edge. The fan takes the old triangles' places, then new ones.
void fill_cavity(Mesh& mesh, const Cavity& cavity, int new_point, int first_new_triangle) {
  const auto reused = static_cast<int>(cavity.triangles.size());
  const auto blades = static_cast<int>(cavity.rim.size());
  const auto first_edge = [&](int blade) {
    if (cavity.splits_boundary && (blade < 0 || blade == blades)) return boundary;
    blade = (blade + blades) % blades;
    return 3 * (blade < reused ? cavity.triangles[blade] : first_new_triangle + blade - reused);
  };
  mesh.points[new_point] = cavity.point;
  for (int blade = 0; blade < blades; ++blade) {
    const RimEdge& rim = cavity.rim[blade];
    const int edge = first_edge(blade);
    const int after = first_edge(blade + 1);
    const int before = first_edge(blade - 1);
    mesh.origin[edge] = rim.from;
    mesh.origin[edge + 1] = rim.to;
    mesh.origin[edge + 2] = new_point;
    mesh.twin[edge] = rim.outer_twin;
    mesh.twin[edge + 1] = after == boundary ? boundary : after + 2;
    mesh.twin[edge + 2] = before == boundary ? boundary : before + 1;
    if (rim.outer_twin != boundary) mesh.twin[rim.outer_twin] = edge;
  }
}

// Offsets, rather than a shared counter, number the new points and triangles alike in every run.
void retriangulate_winners(Mesh& mesh, const Round& round, const Growth& growth) {
  const std::vector<int> point_offsets = offsets_from(growth.points);
  const std::vector<int> triangle_offsets = offsets_from(growth.triangles);
  const auto old_points = static_cast<int>(mesh.points.size());
  const int old_triangles = mesh.triangles();
  mesh.points.resize(old_points + point_offsets.back());
  mesh.origin.resize(3 * (old_triangles + triangle_offsets.back()));
  mesh.twin.resize(mesh.origin.size());
#pragma omp parallel for
  for (int i = 0; i < round.candidates; ++i) {
    if (growth.points[i] == 0) continue;
    fill_cavity(mesh, round.cavities[i], old_points + point_offsets[i],
                old_triangles + triangle_offsets[i]);
  }
}

// Returns 1 for each candidate that went in and 0 for the others.
std::vector<int> insert_winners(Mesh& mesh, Round& round) {
  reserve_cavities(round);
  const Growth growth = pick_winners(round);
  retriangulate_winners(mesh, round, growth);
  return growth.points;
}

// The first triangulation. Input point i lies at random in cell i of a quadtree whose cells are
// numbered level by level, so the search for its triangle can start near its parent cell's point.

int parent_cell(int cell) { return std::max(cell - 1, 0) / 4; }

Point input_point(int cell) {
  // Input points keep to a coarse lattice, next to which the rounding of a centre is negligible.
  constexpr std::int64_t spacing = 1024;
  Point corner{0, 0};
  int level = 0;
  for (int ancestor = cell; ancestor > 0; ancestor = parent_cell(ancestor), ++level) {
    corner.x += ((ancestor - 1) % 2) << level;
    corner.y += ((ancestor - 1) / 2 % 2) << level;
  }
  const std::int64_t width = (side / spacing) >> level;
  const std::int64_t x = corner.x * width + random_bits(2 * cell) % width;
  const std::int64_t y = corner.y * width + random_bits(2 * cell + 1) % width;
  // The low bits keep different levels' points apart, and all of them off the boundary.
  return {(x / 16 * 16 + level + 1) * spacing, (y | 1) * spacing};
}

// Walks from triangle `t` to the one that holds a point of the square.
int locate(const Mesh& mesh, Point point, int t) {
  for (int edge = 3 * t; edge < 3 * t + 3;) {
    if (orientation(mesh.from(edge), mesh.to(edge), point) < 0) {
      t = mesh.twin[edge] / 3;
      edge = 3 * t;
    } else {
      ++edge;
    }
  }
  return t;
}

void grow_input_cavities(const Mesh& mesh, const std::vector<int>& cells,
                         std::vector<int>& nearby_triangle, Round& round) {
  round.begin(mesh, cells.size());
#pragma omp parallel for schedule(dynamic, 64)
  for (int i = 0; i < round.candidates; ++i) {
    const Point point = input_point(cells[i]);
    int& nearby = nearby_triangle[cells[i]];
    nearby = locate(mesh, point, nearby);
    grow_cavity(mesh, point, nearby, round.cavities[i]);
  }
}

void triangulate(Mesh& mesh, int points, Round& round) {
  std::vector<int> nearby_triangle(points);
  for (int first = 0; first < points; first = 4 * first + 1) {
    std::vector<int> waiting(std::min(points, 4 * first + 1) - first);
    std::iota(waiting.begin(), waiting.end(), first);
    for (const int cell : waiting) nearby_triangle[cell] = nearby_triangle[parent_cell(cell)];
    while (!waiting.empty()) {
      grow_input_cavities(mesh, waiting, nearby_triangle, round);
      const std::vector<int> inserted = insert_winners(mesh, round);
      std::size_t losers = 0;
      for (std::size_t i = 0; i < waiting.size(); ++i) {
        if (inserted[i] == 0) waiting[losers++] = waiting[i];
      }
      waiting.resize(losers);
    }
  }
}

// Refinement.

std::vector<int> mark_bad_triangles(const Mesh& mesh) {
  std::vector<int> marks(mesh.triangles());
#pragma omp parallel for
  for (int t = 0; t < mesh.triangles(); ++t) marks[t] = is_bad(mesh.triangle(t));
  return marks;
}

std::vector<int> list_bad_triangles(const Mesh& mesh) {
  const std::vector<int> offsets = offsets_from(mark_bad_triangles(mesh));
  std::vector<int> bad(offsets.back());
#pragma omp parallel for
  for (int t = 0; t < mesh.triangles(); ++t) {
    if (offsets[t + 1] > offsets[t]) bad[offsets[t]] = t;
  }
  return bad;
}

// Whether the point is beyond a boundary edge, or inside the circle with that edge as diameter.
bool encroaches(const Mesh& mesh, int edge, Point point) {
  const Point from = mesh.from(edge);
  const Point to = mesh.to(edge);
  return orientation(from, to, point) <= 0 || dot(from - point, to - point) < 0;
}

// The midpoint is exact, since the square's side is a power of two.
void grow_midpoint_cavity(const Mesh& mesh, int edge, Cavity& cavity) {
  const Point from = mesh.from(edge);
  const Point to = mesh.to(edge);
  cavity.point = {(from.x + to.x) / 2, (from.y + to.y) / 2};
  cavity.triangles.assign(1, edge / 3);
  cavity.rim.clear();
  cavity.splits_boundary = true;
  grow_across(mesh, next_edge(edge), cavity);
  grow_across(mesh, next_edge(next_edge(edge)), cavity);
}

// A bad triangle asks for its circumcentre, or else to halve a boundary edge that it encroaches on.
void grow_refining_cavity(const Mesh& mesh, int bad, Cavity& cavity) {
  grow_cavity(mesh, circumcentre(mesh.triangle(bad)), bad, cavity);
  for (const int t : cavity.triangles) {
    for (int edge = 3 * t; edge < 3 * t + 3; ++edge) {
      if (mesh.twin[edge] == boundary && encroaches(mesh, edge, cavity.point)) {
        grow_midpoint_cavity(mesh, edge, cavity);
        return;
      }
    }
  }
}

void grow_refining_cavities(const Mesh& mesh, const std::vector<int>& bad, Round& round) {
  round.begin(mesh, bad.size());
#pragma omp parallel for schedule(dynamic, 64)
  for (int i = 0; i < round.candidates; ++i) grow_refining_cavity(mesh, bad[i], round.cavities[i]);
}

void refine(Mesh& mesh, Round& round) {
  for (auto bad = list_bad_triangles(mesh); !bad.empty(); bad = list_bad_triangles(mesh)) {
    grow_refining_cavities(mesh, bad, round);
    insert_winners(mesh, round);
  }
}

// Checks.

bool lies_on_square(Point from, Point to) {
  return (from.x == to.x && (from.x == 0 || from.x == side)) ||
         (from.y == to.y && (from.y == 0 || from.y == side));
}

void check_adjacency(const Mesh& mesh) {
  int broken = 0;
  int boundary_edges = 0;
#pragma omp parallel for reduction(+ : broken, boundary_edges)
  for (int edge = 0; edge < mesh.edges(); ++edge) {
    const int twin = mesh.twin[edge];
    if (twin == boundary) {
      ++boundary_edges;
      broken += !lies_on_square(mesh.from(edge), mesh.to(edge));
    } else {
      broken += twin < 0 || twin >= mesh.edges() || mesh.twin[twin] != edge ||
                mesh.origin[twin] != mesh.origin[next_edge(edge)];
    }
  }
  require(broken == 0, "neighbouring triangles disagree about an edge");
  // Euler's formula.
  require(mesh.triangles() + boundary_edges + 2 == 2 * std::ssize(mesh.points),
          "a point is in no triangle");
}

void check_area(const Mesh& mesh) {
  int inverted = 0;
  std::uint64_t twice_total = 0;
#pragma omp parallel for reduction(+ : inverted, twice_total)
  for (int t = 0; t < mesh.triangles(); ++t) {
    const Triangle triangle = mesh.triangle(t);
    const std::int64_t twice_area = orientation(triangle.a, triangle.b, triangle.c);
    inverted += twice_area <= 0;
    twice_total += twice_area;
  }
  require(inverted == 0, "a triangle is flat or inverted");
  require(twice_total == 2 * side * side, "the triangles' area is not the square's");
}

void check_delaunay(const Mesh& mesh) {
  int illegal = 0;
#pragma omp parallel for reduction(+ : illegal)
  for (int edge = 0; edge < mesh.edges(); ++edge) {
    const int twin = mesh.twin[edge];
    if (twin > edge) illegal += in_circle(mesh.triangle(edge / 3), mesh.to(next_edge(twin)));
  }
  require(illegal == 0, "an edge is not locally Delaunay");
}

// Measures the angles themselves, so that a mistake in is_bad shows.
void check_angles(const Mesh& mesh) {
  const double least_tangent = std::tan(20.7 * std::numbers::pi / 180);
  int sharp = 0;
#pragma omp parallel for reduction(+ : sharp)
  for (int edge = 0; edge < mesh.edges(); ++edge) {
    const Point along = mesh.to(edge) - mesh.from(edge);
    const Point across = mesh.to(next_edge(edge)) - mesh.from(edge);
    sharp += static_cast<double>(cross(along, across)) <
             least_tangent * static_cast<double>(dot(along, across));
  }
  require(sharp == 0, "a bad triangle is left");
}

int main(int argc, char** argv) {
  const int points =
      read_size(argc, argv, {.name = "POINTS", .least = 1, .most = 1'000'000, .fallback = 50'000});
  Mesh mesh;
  Round round;
  triangulate(mesh, points, round);
  refine(mesh, round);

  check_adjacency(mesh);
  check_area(mesh);
  check_delaunay(mesh);
  check_angles(mesh);
  std::printf("delaunay: %d points refined to %zu, %d triangles, %d rounds, checksum %08x, valid\n",
              points, mesh.points.size(), mesh.triangles(), static_cast<int>(round.number),
              checksum(mesh.origin));
}
