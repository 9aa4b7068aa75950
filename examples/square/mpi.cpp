#include <mpi.h>

#include "batch.hpp"
#include "square.hpp"

namespace {

constexpr int root = 0;

void square_on_threads(const Element* x, Element* y, int count, int work, int threads) {
  const int share = (count + threads - 1) / threads;
#pragma omp parallel for num_threads(threads)
  for (int thread = 0; thread < threads; ++thread) {
    const int start = std::min(thread * share, count);
    square_range(x + start, y + start, std::min(share, count - start), work);
  }
}

void lead(int n, int work, int threads, const std::vector<Batch>& batches) {
  measure(n, work, [&](const Element* x, Element* y) {
    for (const auto& [starts, counts] : batches) {
      MPI_Scatterv(x, counts.data(), starts.data(), MPI_UINT32_T, MPI_IN_PLACE, 0, MPI_UINT32_T,
                   root, MPI_COMM_WORLD);
      square_on_threads(x + starts[root], y + starts[root], counts[root], work, threads);
      MPI_Gatherv(MPI_IN_PLACE, 0, MPI_UINT32_T, y, counts.data(), starts.data(), MPI_UINT32_T,
                  root, MPI_COMM_WORLD);
    }
  });
}

void follow(int rank, int work, int threads, const std::vector<Batch>& batches) {
  std::vector<Element> piece(batches.front().counts[root]);  // none is longer
  for (int pass = 0; pass < pass_count(work); ++pass) {
    for (const Batch& batch : batches) {
      const int count = batch.counts[rank];
      MPI_Scatterv(nullptr, nullptr, nullptr, MPI_UINT32_T, piece.data(), count, MPI_UINT32_T, root,
                   MPI_COMM_WORLD);
      square_on_threads(piece.data(), piece.data(), count, work, threads);
      MPI_Gatherv(piece.data(), count, MPI_UINT32_T, nullptr, nullptr, nullptr, MPI_UINT32_T, root,
                  MPI_COMM_WORLD);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  if (provided < MPI_THREAD_FUNNELED) throw std::runtime_error("this MPI allows no threads");
  if (argc != 5) throw std::runtime_error("the arguments are N WORK THREADS MESSAGE_BYTES");
  const int n = positive(argv[1]);
  const int work = positive(argv[2]);
  const int threads = positive(argv[3]);

  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const auto batches = split_into_batches(n, ranks, positive(argv[4]));
  if (rank == root) {
    lead(n, work, threads, batches);
  } else {
    follow(rank, work, threads, batches);
  }
  MPI_Finalize();
} catch (const std::exception& error) {
  MPI_Abort(MPI_COMM_WORLD, report(error));
}
