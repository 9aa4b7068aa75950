// An undirected Kronecker graph, as a list of edges and as compressed rows.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "common.hpp"

inline constexpr int edges_per_vertex = 16;
inline constexpr int unreached = -1;

struct Edge {
  int from;
  int to;
};

// Each edge is in the rows of both its ends. Loops are left out; repeated edges stay.
struct Graph {
  std::vector<int> row_start;
  std::vector<int> columns;

  int vertices() const { return static_cast<int>(row_start.size()) - 1; }
  int degree(int vertex) const { return row_start[vertex + 1] - row_start[vertex]; }
  std::span<const int> neighbours(int vertex) const {
    return {columns.data() + row_start[vertex], columns.data() + row_start[vertex + 1]};
  }
};

// A permutation of the numbers of `scale` bits, so that a number says nothing of a degree.
inline int scramble(std::uint32_t vertex, int scale) {
  const std::uint32_t mask = (1U << scale) - 1;
  for (const std::uint32_t odd : {0x9e3779b1U, 0x85ebca6bU}) {
    vertex = ((vertex + 1) * odd) & mask;
    vertex ^= vertex >> (scale / 2);
  }
  return static_cast<int>(vertex);
}

// R-MAT: an edge descends the adjacency matrix, taking at each of `scale` levels one of the four
// quadrants with probabilities 0.57, 0.19, 0.19 and 0.05.
inline std::vector<Edge> generate_edges(int scale) {
  std::vector<Edge> edges(std::size_t{edges_per_vertex} << scale);
#pragma omp parallel for
  for (std::size_t i = 0; i < edges.size(); ++i) {
    std::uint32_t row = 0;
    std::uint32_t column = 0;
    for (int level = 0; level < scale; ++level) {
      const std::uint64_t percent = ((random_bits(i * scale + level) >> 32) * 100) >> 32;
      const int quadrant = (percent >= 57) + (percent >= 57 + 19) + (percent >= 57 + 19 + 19);
      row = 2 * row + quadrant / 2;
      column = 2 * column + quadrant % 2;
    }
    edges[i] = {scramble(row, scale), scramble(column, scale)};
  }
  return edges;
}

inline std::vector<int> count_degrees(const std::vector<Edge>& edges, int vertices) {
  std::vector<int> degrees(vertices);
#pragma omp parallel for
  for (const Edge& edge : edges) {
    if (edge.from == edge.to) continue;
    std::atomic_ref(degrees[edge.from]).fetch_add(1, relaxed);
    std::atomic_ref(degrees[edge.to]).fetch_add(1, relaxed);
  }
  return degrees;
}

inline void fill_rows(Graph& graph, const std::vector<Edge>& edges) {
  graph.columns.resize(graph.row_start.back());
  std::vector<int> next_free = graph.row_start;
#pragma omp parallel for
  for (const Edge& edge : edges) {
    if (edge.from == edge.to) continue;
    graph.columns[std::atomic_ref(next_free[edge.from]).fetch_add(1, relaxed)] = edge.to;
    graph.columns[std::atomic_ref(next_free[edge.to]).fetch_add(1, relaxed)] = edge.from;
  }
}

// Threads fill a row in any order; once sorted, the graph is the same in every run.
inline void sort_rows(Graph& graph) {
#pragma omp parallel for schedule(dynamic, 256)
  for (int vertex = 0; vertex < graph.vertices(); ++vertex) {
    std::sort(graph.columns.begin() + graph.row_start[vertex],
              graph.columns.begin() + graph.row_start[vertex + 1]);
  }
}

inline Graph build_graph(const std::vector<Edge>& edges, int vertices) {
  Graph graph;
  graph.row_start = offsets_from(count_degrees(edges, vertices));
  fill_rows(graph, edges);
  sort_rows(graph);
  return graph;
}

// Distinct random vertices that have neighbours; fewer than `count` if the graph has no more.
inline std::vector<int> choose_roots(const Graph& graph, std::size_t count) {
  std::vector<int> roots;
  for (int i = 0; i < graph.vertices() && roots.size() < count; ++i) {
    // An odd stride meets each of a power of two of vertices once.
    const auto vertex = static_cast<int>(i * (random_bits(0) | 1) % graph.vertices());
    if (graph.degree(vertex) > 0) roots.push_back(vertex);
  }
  return roots;
}

// A frontier. Threads gather vertices privately and append them at once, so the order varies.
class Queue {
 public:
  explicit Queue(int capacity) : vertices_(capacity) {}

  int size() const { return size_; }
  int operator[](int i) const { return vertices_[i]; }
  void clear() { size_ = 0; }
  void append(const std::vector<int>& found) {
    const int start = std::atomic_ref(size_).fetch_add(static_cast<int>(found.size()), relaxed);
    std::copy(found.begin(), found.end(), vertices_.begin() + start);
  }

 private:
  std::vector<int> vertices_;
  int size_ = 0;
};

// Gives an unreached vertex its depth. Of all the threads that try, one gets true.
inline bool claim(int& depth, int level) {
  const std::atomic_ref<int> shared(depth);
  int expected = unreached;
  return shared.load(relaxed) == unreached &&
         shared.compare_exchange_strong(expected, level, relaxed);
}
