// A Graph500-style run: generates a Kronecker graph of 2^SCALE vertices, builds its compressed
// rows, searches it top-down from several roots, and validates each tree by the Graph500 rules.
//
//   g++ -std=c++20 -O2 -g -fopenmp graph500.cpp -o graph500
//   ./graph500 [SCALE]

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

#include "common.hpp"
#include "graph.hpp"

constexpr std::size_t searches = 12;

struct Tree {
  std::vector<int> parent;
  std::vector<int> depth;
};

void clear_tree(Tree& tree) {
#pragma omp parallel for
  for (std::size_t vertex = 0; vertex < tree.parent.size(); ++vertex) {
    tree.parent[vertex] = unreached;
    tree.depth[vertex] = unreached;
  }
}

// Of a vertex's possible parents the highest wins, so the tree does not depend on timing.
void expand_frontier(const Graph& graph, const Queue& frontier, int level, Tree& tree,
                     Queue& next) {
#pragma omp parallel
  {
    std::vector<int> found;
#pragma omp for schedule(dynamic, 64) nowait
    for (int i = 0; i < frontier.size(); ++i) {
      const int vertex = frontier[i];
      for (const int neighbour : graph.neighbours(vertex)) {
        if (claim(tree.depth[neighbour], level)) found.push_back(neighbour);
        if (std::atomic_ref(tree.depth[neighbour]).load(relaxed) == level) {
          raise_atomically(tree.parent[neighbour], vertex);
        }
      }
    }
    next.append(found);
  }
}

void search(const Graph& graph, int root, Tree& tree) {
  clear_tree(tree);
  tree.parent[root] = root;
  tree.depth[root] = 0;
  Queue frontier(graph.vertices());
  Queue next(graph.vertices());
  frontier.append({root});
  for (int level = 1; frontier.size() > 0; ++level) {
    next.clear();
    expand_frontier(graph, frontier, level, tree, next);
    std::swap(frontier, next);
  }
}

// Rules 1 and 2. If depth falls by one from child to parent, there is no cycle, and every path
// ends at the only vertex that is excused: the root.
void check_tree_levels(const Tree& tree, int root) {
  require(tree.parent[root] == root && tree.depth[root] == 0,
          "the tree does not start at the root");
  const auto vertices = static_cast<int>(tree.parent.size());
  int misplaced = 0;
#pragma omp parallel for reduction(+ : misplaced)
  for (int vertex = 0; vertex < vertices; ++vertex) {
    const int parent = tree.parent[vertex];
    const int depth = tree.depth[vertex];
    if (vertex == root || (parent == unreached && depth == unreached)) continue;
    misplaced += parent < 0 || parent >= vertices || depth < 1 || tree.depth[parent] != depth - 1;
  }
  require(misplaced == 0, "a vertex is not one level below its parent");
}

// Rules 3 and 4, on the generated edges so that a fault in the rows shows too. Returns how many
// edges the searched component has.
int check_edge_levels(const std::vector<Edge>& edges, const Tree& tree) {
  int inside = 0;
  int leaving = 0;
  int too_long = 0;
#pragma omp parallel for reduction(+ : inside, leaving, too_long)
  for (const Edge& edge : edges) {
    const int from = tree.depth[edge.from];
    const int to = tree.depth[edge.to];
    if (from != unreached && to != unreached) {
      ++inside;
      too_long += std::abs(from - to) > 1;
    } else {
      leaving += from != to;
    }
  }
  require(too_long == 0, "an edge spans more than one level");
  require(leaving == 0, "the tree does not span the root's component");
  return inside;
}

std::vector<int> mark_edges_to_parents(const std::vector<Edge>& edges, const Tree& tree) {
  std::vector<int> joined(tree.parent.size());
#pragma omp parallel for
  for (const Edge& edge : edges) {
    if (tree.parent[edge.from] == edge.to) std::atomic_ref(joined[edge.from]).store(1, relaxed);
    if (tree.parent[edge.to] == edge.from) std::atomic_ref(joined[edge.to]).store(1, relaxed);
  }
  return joined;
}

// Rule 5.
void check_parents_joined(const Tree& tree, int root, const std::vector<int>& joined) {
  const auto vertices = static_cast<int>(tree.parent.size());
  int unjoined = 0;
#pragma omp parallel for reduction(+ : unjoined)
  for (int vertex = 0; vertex < vertices; ++vertex) {
    unjoined += vertex != root && tree.parent[vertex] != unreached && joined[vertex] == 0;
  }
  require(unjoined == 0, "no edge joins a vertex to its parent");
}

int main(int argc, char** argv) {
  const int scale =
      read_size(argc, argv, {.name = "SCALE", .least = 4, .most = 22, .fallback = 16});
  const int vertices = 1 << scale;
  const std::vector<Edge> edges = generate_edges(scale);
  const Graph graph = build_graph(edges, vertices);
  const std::vector<int> roots = choose_roots(graph, searches);

  Tree tree{std::vector<int>(vertices), std::vector<int>(vertices)};
  long long traversed = 0;
  std::uint32_t fingerprint = 0;
  for (const int root : roots) {
    search(graph, root, tree);
    check_tree_levels(tree, root);
    traversed += check_edge_levels(edges, tree);
    check_parents_joined(tree, root, mark_edges_to_parents(edges, tree));
    fingerprint += checksum(tree.parent);
  }
  std::printf("graph500: %d vertices, %zu searches, %lld edges traversed, checksum %08x, valid\n",
              vertices, roots.size(), traversed, fingerprint);
}
