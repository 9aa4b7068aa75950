#include <algorithm>
#include <numeric>
#include <vector>

#include "../common/random.hpp"

// An undirected graph by preferential attachment: each vertex links to earlier ones, chosen in
// proportion to their degrees. Vertices are then numbered at random, to scatter the hubs.
void make_graph(int* starts, int* neighbours, int vertices) {
  Random random;
  std::vector<int> numbers(vertices);
  std::iota(numbers.begin(), numbers.end(), 0);
  random.shuffle(numbers);

  std::vector<int> ends;  // two for each edge
  for (int added = 1; added < vertices; ++added) {
    const int earlier = static_cast<int>(ends.size());
    for (int link = 0; link < LINKS; ++link) {
      const int other = earlier == 0 ? numbers[0] : ends[random.below(earlier)];
      ends.insert(ends.end(), {numbers[added], other});
    }
  }

  for (const int vertex : ends) ++starts[vertex + 1];
  std::partial_sum(starts, starts + vertices + 1, starts);
  std::vector<int> next(starts, starts + vertices);
  for (std::size_t i = 0; i < ends.size(); ++i) neighbours[next[ends[i]]++] = ends[i ^ 1];
  for (int vertex = 0; vertex < vertices; ++vertex) {
    std::sort(neighbours + starts[vertex], neighbours + starts[vertex + 1]);
  }
}
