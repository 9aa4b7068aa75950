#include "backends/kokkos/runner.hpp"
#include "base/text.hpp"
#include "measure/entry_point.hpp"

namespace trimtab::core::kokkos {
namespace {

// It stands before the parameters, whose macros could otherwise rewrite it.
constexpr std::string_view server = R"(
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

struct trimtab_steps {
  std::vector<std::function<void()>> all;
  // A function that returns another is set-up, and it is the other that is timed.
  template <class Call> void trimtab_add(Call call) {
    using Result = decltype(call());
    if constexpr (std::is_invocable_v<Result> && !Kokkos::is_view<Result>::value) {
      all.push_back([timed = std::make_shared<Result>(call())] { (*timed)(); });
    } else {
      all.push_back([call] { (void)call(); });
    }
  }
};

static void trimtab_list(trimtab_steps&, void* const*);

int main(int count, char** words) {
  const int channel = fcntl(3, F_DUPFD_CLOEXEC, 200);
  close(3);
  setvbuf(stdout, nullptr, _IOLBF, 0);
  const std::size_t moat = std::stoull(words[1]);
  std::map<std::string, char*> mapped;
  std::vector<void*> operands;
  for (int i = 2; i < count; i += 3) {
    char*& start = mapped[words[i]];
    if (start == nullptr) {
      const std::size_t size = std::stoull(words[i + 1]);
      void* room = mmap(nullptr, size + 2 * moat, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      start = static_cast<char*>(room) + moat;
      if (room == MAP_FAILED || mmap(start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE,
                                     open(words[i], O_RDWR | O_CLOEXEC), 0) == MAP_FAILED) {
        perror("cannot map a buffer");
        return 1;
      }
    }
    operands.push_back(start + std::stoull(words[i + 2]));
  }
  setenv("KOKKOS_DISABLE_WARNINGS", "1", 0);
  int own_count = 1;
  Kokkos::initialize(own_count, words);

  const pid_t process = getpid();
  trimtab_steps steps;
  long long took = 0;
  for (char cue; getpid() == process && write(channel, &took, sizeof took) > 0 && read(channel, &cue, 1) > 0;) {
    if (cue == 's') steps.all.clear();
    if (steps.all.empty()) trimtab_list(steps, operands.data());
    Kokkos::fence();
    const auto start = std::chrono::steady_clock::now();
    for (const auto& step : steps.all) step();
    Kokkos::fence();
    took = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  }
  _exit(0);
}
)";

}  // namespace

std::string runner_source(const BuildJob& job) {
  std::string text =
      std::string(server) + parameter_lines(job) + included_source(job) +
      "static void trimtab_list(trimtab_steps& trimtab_all, void* const* trimtab_operands) {\n";
  for (const std::string& call : calls_of(job))
    text += format("  trimtab_all.trimtab_add([=] {{ return {}; }});\n", call);
  return text + "  (void)trimtab_operands;\n}\n";
}

}  // namespace trimtab::core::kokkos
