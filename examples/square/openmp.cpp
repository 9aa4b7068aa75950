#include "square.hpp"

int main(int argc, char** argv) try {
  if (argc != 5) throw std::runtime_error("the arguments are N WORK THREADS CHUNK");
  const int n = positive(argv[1]);
  const int work = positive(argv[2]);
  const int threads = positive(argv[3]);
  const int chunk = positive(argv[4]);

  measure(n, work, [&](const Element* x, Element* y) {
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int start = 0; start < n; start += chunk) {
      square_range(x + start, y + start, std::min(chunk, n - start), work);
    }
  });
} catch (const std::exception& error) {
  return report(error);
}
