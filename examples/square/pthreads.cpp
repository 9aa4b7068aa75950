#include <pthread.h>

#include <atomic>
#include <system_error>

#include "square.hpp"

namespace {

// Its threads start once and wait between passes, as OpenMP's do. They end with the process.
struct Team {
  int n = 0;
  int work = 0;
  int chunk = 0;
  const Element* x = nullptr;
  Element* y = nullptr;
  std::atomic<std::int64_t> next_start = 0;
  pthread_barrier_t barrier{};
};

void join_pass(Team& team) {
  pthread_barrier_wait(&team.barrier);
  for (std::int64_t start = 0; (start = team.next_start.fetch_add(team.chunk)) < team.n;) {
    const int count = std::min<int>(team.chunk, team.n - start);
    square_range(team.x + start, team.y + start, count, team.work);
  }
  pthread_barrier_wait(&team.barrier);
}

void* join_every_pass(void* team) {
  for (;;) join_pass(*static_cast<Team*>(team));
}

void require(int status, const char* call) {
  if (status != 0) throw std::system_error(status, std::generic_category(), call);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5) throw std::runtime_error("the arguments are N WORK THREADS CHUNK");
  static Team team{.n = positive(argv[1]), .work = positive(argv[2]), .chunk = positive(argv[4])};
  const int threads = positive(argv[3]);

  require(pthread_barrier_init(&team.barrier, nullptr, threads), "pthread_barrier_init");
  for (int started = 1; started < threads; ++started) {
    pthread_t thread;
    require(pthread_create(&thread, nullptr, join_every_pass, &team), "pthread_create");
  }
  measure(team.n, team.work, [](const Element* x, Element* y) {
    team.x = x;
    team.y = y;
    team.next_start = 0;
    join_pass(team);
  });
} catch (const std::exception& error) {
  return report(error);
}
