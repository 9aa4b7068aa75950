#include <algorithm>
#include <queue>

void bfs_reference(int* levels, const int* starts, const int* neighbours, int vertices) {
  std::fill_n(levels, vertices, -1);
  levels[0] = 0;
  std::queue<int> waiting;
  for (waiting.push(0); !waiting.empty(); waiting.pop()) {
    const int vertex = waiting.front();
    for (int at = starts[vertex]; at < starts[vertex + 1]; ++at) {
      if (levels[neighbours[at]] >= 0) continue;
      levels[neighbours[at]] = levels[vertex] + 1;
      waiting.push(neighbours[at]);
    }
  }
}
