// A vertex's level is its distance from vertex 0. Threads that race to label one write the same
// number, and none acts on that number until the next launch, so no atomics are needed.
enum class Load { plain, read_only, streaming };

constexpr int unvisited = -1;

template <Load kind>
__device__ __forceinline__ int load(const int* from) {
  if constexpr (kind == Load::read_only) return __ldg(from);
  if constexpr (kind == Load::streaming) return __ldcs(from);
  return *from;
}

// Returns whether this lane labelled any.
__device__ __forceinline__ bool label_neighbours(int* levels, const int* neighbours, int begin,
                                                 int end, int level) {
  bool has_labelled = false;
#pragma unroll 1
  for (int at = begin + threadIdx.x % lanes; at < end; at += loads_in_flight * lanes) {
    int neighbour[loads_in_flight] = {};  // past the end it is vertex 0, which is visited
    bool is_new[loads_in_flight];
#pragma unroll
    for (int k = 0; k < loads_in_flight; ++k) {
      if (at + k * lanes < end)
        neighbour[k] = load<Load::neighbours_load>(neighbours + at + k * lanes);
    }
#pragma unroll
    for (int k = 0; k < loads_in_flight; ++k) is_new[k] = levels[neighbour[k]] == unvisited;
#pragma unroll
    for (int k = 0; k < loads_in_flight; ++k) {
      if (is_new[k]) levels[neighbour[k]] = level;
      has_labelled |= is_new[k];
    }
  }
  return has_labelled;
}

// Each lane looks at one vertex. Its group then takes those on the frontier, one after another.
__global__ void __launch_bounds__(block_size)
    expand(int* levels, int* deepest, const int* starts, const int* neighbours, int vertices,
           int level) {
  const int lane = threadIdx.x % 32;
  const unsigned group = (~0U >> (32 - lanes)) << (lane - lane % lanes);
  const int first = (blockIdx.x * block_size + threadIdx.x) / 32 * vertices_per_warp;
  bool has_labelled = false;
#pragma unroll 1
  for (int scanned = 0; scanned < vertices_per_warp; scanned += 32) {
    const int vertex = first + scanned + lane;
    const bool is_on_frontier = vertex < vertices && levels[vertex] == level;
    const int own_begin = is_on_frontier ? load<Load::starts_load>(starts + vertex) : 0;
    const int own_end = is_on_frontier ? load<Load::starts_load>(starts + vertex + 1) : 0;
    for (unsigned waiting = __ballot_sync(~0U, is_on_frontier) & group;
         __any_sync(~0U, waiting != 0); waiting &= waiting - 1) {
      const int owner = waiting != 0 ? __ffs(waiting) - 1 : lane;
      const int begin = __shfl_sync(~0U, own_begin, owner);
      const int end = __shfl_sync(~0U, own_end, owner);
      if (waiting != 0) has_labelled |= label_neighbours(levels, neighbours, begin, end, level + 1);
    }
  }
  if (__any_sync(~0U, has_labelled) && lane == 0) *deepest = level + 1;
}

__global__ void start_search(int* levels, int* deepest, int vertices) {
  const int vertex = blockIdx.x * blockDim.x + threadIdx.x;
  if (vertex < vertices) levels[vertex] = vertex == 0 ? 0 : unvisited;
  if (vertex == 0) *deepest = 0;
}

void bfs(int* levels, int* deepest, const int* starts, const int* neighbours, int vertices) {
  constexpr int vertices_per_block = block_size / 32 * vertices_per_warp;
  const int blocks = (vertices + vertices_per_block - 1) / vertices_per_block;
  start_search<<<(vertices + 511) / 512, 512>>>(levels, deepest, vertices);
  for (int level = 0, reached = 0; reached == level;) {
    for (int launch = 0; launch < levels_per_check; ++launch, ++level) {
      expand<<<blocks, block_size>>>(levels, deepest, starts, neighbours, vertices, level);
    }
    cudaMemcpy(&reached, deepest, sizeof reached, cudaMemcpyDeviceToHost);
  }
}
