// Direction-optimising breadth-first search (Beamer, Asanovic and Patterson, 2012) on a Kronecker
// graph of 2^SCALE vertices. A small frontier looks for its children (top-down); once it is large,
// the unreached vertices look for a parent in it (bottom-up). A serial search checks every depth.
//
//   g++ -std=c++20 -O2 -g -fopenmp bfs.cpp -o bfs
//   ./bfs [SCALE]

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <utility>
#include <vector>

#include "common.hpp"
#include "graph.hpp"

constexpr std::size_t searches = 48;

// The paper's alpha and beta: go bottom-up when the frontier has over 1/14 of the unexplored edges,
// and back when it shrinks to under 1/24 of the vertices.
constexpr int bottom_up_edge_ratio = 14;
constexpr int top_down_vertex_ratio = 24;

using Bitmap = std::vector<std::uint64_t>;
constexpr int word_bits = 64;

std::uint64_t bit_of(int vertex) { return std::uint64_t{1} << (vertex % word_bits); }

struct FrontierSize {
  int vertices = 0;
  int edges = 0;
};

struct StepCounts {
  int top_down = 0;
  int bottom_up = 0;
};

void clear_depths(std::vector<int>& depths) {
#pragma omp parallel for
  for (int& depth : depths) depth = unreached;
}

FrontierSize top_down_step(const Graph& graph, const Queue& frontier, int level,
                           std::vector<int>& depths, Queue& next) {
  next.clear();
  int edges = 0;
#pragma omp parallel reduction(+ : edges)
  {
    std::vector<int> found;
#pragma omp for schedule(dynamic, 64) nowait
    for (int i = 0; i < frontier.size(); ++i) {
      for (const int neighbour : graph.neighbours(frontier[i])) {
        if (!claim(depths[neighbour], level)) continue;
        found.push_back(neighbour);
        edges += graph.degree(neighbour);
      }
    }
    next.append(found);
  }
  return {next.size(), edges};
}

bool touches(const Graph& graph, int vertex, const Bitmap& frontier) {
  return std::ranges::any_of(graph.neighbours(vertex), [&](int neighbour) {
    return (frontier[neighbour / word_bits] & bit_of(neighbour)) != 0;
  });
}

// A thread takes whole words of the bitmap, so it needs no atomic operation.
FrontierSize bottom_up_step(const Graph& graph, const Bitmap& frontier, int level,
                            std::vector<int>& depths, Bitmap& next) {
  const auto words = static_cast<int>(next.size());
  int vertices = 0;
  int edges = 0;
#pragma omp parallel for schedule(dynamic, 16) reduction(+ : vertices, edges)
  for (int word = 0; word < words; ++word) {
    std::uint64_t found = 0;
    for (int vertex = word * word_bits; vertex < (word + 1) * word_bits; ++vertex) {
      if (depths[vertex] != unreached || !touches(graph, vertex, frontier)) continue;
      depths[vertex] = level;
      found |= bit_of(vertex);
      edges += graph.degree(vertex);
    }
    next[word] = found;
    vertices += std::popcount(found);
  }
  return {vertices, edges};
}

Bitmap queue_to_bitmap(const Queue& queue, int vertices) {
  Bitmap bitmap(vertices / word_bits);
#pragma omp parallel for
  for (int i = 0; i < queue.size(); ++i) {
    std::atomic_ref(bitmap[queue[i] / word_bits]).fetch_or(bit_of(queue[i]), relaxed);
  }
  return bitmap;
}

void bitmap_to_queue(const Bitmap& bitmap, Queue& queue) {
  const auto words = static_cast<int>(bitmap.size());
  queue.clear();
#pragma omp parallel
  {
    std::vector<int> found;
#pragma omp for nowait
    for (int word = 0; word < words; ++word) {
      for (std::uint64_t bits = bitmap[word]; bits != 0; bits &= bits - 1) {
        found.push_back(word * word_bits + std::countr_zero(bits));
      }
    }
    queue.append(found);
  }
}

std::vector<int> search(const Graph& graph, int root, StepCounts& steps) {
  std::vector<int> depths(graph.vertices());
  clear_depths(depths);
  depths[root] = 0;
  Queue queue(graph.vertices());
  Queue next_queue(graph.vertices());
  queue.append({root});
  FrontierSize size{1, graph.degree(root)};
  int unexplored_edges = graph.row_start.back();
  int level = 0;
  while (size.vertices > 0) {
    if (size.edges > unexplored_edges / bottom_up_edge_ratio) {
      Bitmap bitmap = queue_to_bitmap(queue, graph.vertices());
      Bitmap next_bitmap(bitmap.size());
      int previous = 0;
      while (size.vertices >= previous ||
             size.vertices > graph.vertices() / top_down_vertex_ratio) {
        previous = size.vertices;
        unexplored_edges -= size.edges;
        size = bottom_up_step(graph, bitmap, ++level, depths, next_bitmap);
        std::swap(bitmap, next_bitmap);
        ++steps.bottom_up;
      }
      bitmap_to_queue(bitmap, queue);
    }
    // Also straight after going bottom-up: the few edges left could send it back for no gain.
    unexplored_edges -= size.edges;
    size = top_down_step(graph, queue, ++level, depths, next_queue);
    std::swap(queue, next_queue);
    ++steps.top_down;
  }
  return depths;
}

std::vector<int> search_serially(const Graph& graph, int root) {
  std::vector<int> depths(graph.vertices(), unreached);
  depths[root] = 0;
  std::vector<int> queue{root};
  for (std::size_t head = 0; head < queue.size(); ++head) {
    const int vertex = queue[head];
    for (const int neighbour : graph.neighbours(vertex)) {
      if (depths[neighbour] != unreached) continue;
      depths[neighbour] = depths[vertex] + 1;
      queue.push_back(neighbour);
    }
  }
  return depths;
}

// Each search is serial, but different roots' searches run side by side.
void check_against_serial(const Graph& graph, const std::vector<int>& roots,
                          const std::vector<std::vector<int>>& depths) {
  int different = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : different)
  for (std::size_t i = 0; i < roots.size(); ++i) {
    different += depths[i] != search_serially(graph, roots[i]);
  }
  require(different == 0, "the depths differ from those of a serial search");
}

int main(int argc, char** argv) {
  // From scale 6 on, the vertices fill whole words of a bitmap.
  const int scale =
      read_size(argc, argv, {.name = "SCALE", .least = 6, .most = 22, .fallback = 16});
  const Graph graph = build_graph(generate_edges(scale), 1 << scale);
  const std::vector<int> roots = choose_roots(graph, searches);

  StepCounts steps;
  std::vector<std::vector<int>> depths;
  std::uint32_t fingerprint = 0;
  for (const int root : roots) {
    depths.push_back(search(graph, root, steps));
    fingerprint += checksum(depths.back());
  }
  check_against_serial(graph, roots, depths);
  std::printf(
      "bfs: %d vertices, %zu searches, %d top-down and %d bottom-up steps, checksum %08x, valid\n",
      graph.vertices(), roots.size(), steps.top_down, steps.bottom_up, fingerprint);
}
