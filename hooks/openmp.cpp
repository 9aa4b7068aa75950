// The calls by which GCC's and LLVM's code starts a team. A region is known by the address of its
// outlined body, since the return address is wrong after a tail call.
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <pthread.h>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <utility>

#include "probe.hpp"

namespace trimtab::regions {
namespace {

using Body = void (*)(void*);

// LLVM's ident_t.
struct Place {
  std::array<std::int32_t, 4> reserved;
  const char* source;
};

struct Entry {
  const char* name;  // of the runtime's function that we stand in for
  void* body;
  const Place* place = nullptr;
  void* caller = nullptr;
};

// Positions in Region::runtime.
enum Call : std::uint8_t { start_team, get_level, get_max_threads, get_thread, push_threads };

template <class Function>
Function* call(const Region& region, Call which) {
  return reinterpret_cast<Function*>(region.runtime[which]);
}

void describe(Region& region, const void* subject) {
  const auto& [name, body, place, caller] = *static_cast<const Entry*>(subject);
  const std::array names = {name, "omp_get_level", "omp_get_max_threads",
                            "__kmpc_global_thread_num", "__kmpc_push_num_threads"};
  region.kind = caller != nullptr ? Kind::llvm_openmp : Kind::gnu_openmp;
  for (std::size_t i = 0; i < (caller != nullptr ? names.size() : std::size_t{get_thread}); ++i)
    region.runtime[i] = runtime_symbol(names[i], body);
  if (place != nullptr && place->source != nullptr)
    (void)std::snprintf(region.label.data(), region.label.size(), "%s", place->source);

  Dl_info info{};
  link_map* module = nullptr;
  if (dladdr1(body, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) return;
  (void)std::snprintf(region.module.data(), region.module.size(), "%s", module->l_name);
  if (*module->l_name == '\0')
    (void)!readlink("/proc/self/exe", region.module.data(), region.module.size() - 1);
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(body) - module->l_addr;
  // LLVM's bodies have no telling names.
  region.offset =
      caller != nullptr ? reinterpret_cast<std::uintptr_t>(caller) - 1 - module->l_addr : offset;
  const char* file = basename(region.module.data());
  (void)std::snprintf(region.id.data(), region.id.size(), "%.*s+%lx",
                      static_cast<int>(std::min<std::size_t>(std::strcspn(file, ";="), 64)), file,
                      offset);
}

// Both runtimes have GCC's entry point. A thread of our own gets a pool of its own, and so leaves
// the program's threads, with their private data, as they are.
void probe_teams(void* body, int own) {
  static std::atomic<bool> has_started;
  if (has_started.load(std::memory_order_relaxed) || has_started.exchange(true) ||
      std::getenv(probe_variable) == nullptr)
    return;
  static void (*parallel)(Body, void*, unsigned, unsigned);
  static int high;
  parallel = reinterpret_cast<decltype(parallel)>(runtime_symbol("GOMP_parallel", body));
  high = own;
  const auto probe = [](void*) -> void* {
    std::atomic<bool> has_probed = false;
    probe_once(has_probed, [](bool is_low, std::uint32_t low) {
      parallel([](void*) {}, nullptr,
               is_low ? std::min(low > 0 ? static_cast<int>(low) : high / 2, high) : high, 0);
    });
    return nullptr;
  };
  if (pthread_t thread{};
      parallel != nullptr && pthread_create(&thread, nullptr, probe, nullptr) == 0)
    pthread_join(thread, nullptr);
}

// A team that the program sized itself stays as it is, since it may rely on that.
class Visit {
 public:
  Visit(const Entry& entry, bool is_sized)
      : region(find_region(reinterpret_cast<std::uintptr_t>(entry.body), describe, &entry)),
        is_nested_(call<int()>(region, get_level)() > 0) {
    if (is_nested_) return;
    const int own = is_sized ? 0 : call<int()>(region, get_max_threads)();
    if (own > 1 && !has_frequency_files()) probe_teams(entry.body, own);
    if (const int chosen = team_for(enter(region), own); chosen != own) team = chosen;
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() {
    if (!is_nested_) leave();
  }

  Region& region;
  int team = 0;  // 0 to leave it alone

 private:
  bool is_nested_;
};

template <class Result, class... Rest>
Result gnu_parallel(const char* name, Body body, void* data, unsigned threads, Rest... rest) {
  const Visit visit({name, reinterpret_cast<void*>(body)}, threads != 0);
  return call<Result(Body, void*, unsigned, Rest...)>(visit.region, start_team)(
      body, data, visit.team != 0 ? visit.team : threads, rest...);
}

thread_local bool next_team_is_sized;

// The runtime reads only `count` of the arguments, so more do no harm.
template <std::size_t... index>
void fork_with(const Region& region, const Place* place, int count, void* body, va_list list,
               std::index_sequence<index...>) {
  std::array<void*, sizeof...(index)> shared{};
  for (int i = 0; i < count; ++i) shared[i] = va_arg(list, void*);
  call<void(const Place*, int, void*, ...)>(region, start_team)(place, count, body,
                                                                shared[index]...);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the runtimes' names
TRIMTAB_HOOK void GOMP_parallel(Body body, void* data, unsigned threads, unsigned flags) {
  gnu_parallel<void>(__func__, body, data, threads, flags);
}

TRIMTAB_HOOK unsigned GOMP_parallel_reductions(Body body, void* data, unsigned threads,
                                               unsigned flags) {
  return gnu_parallel<unsigned>(__func__, body, data, threads, flags);
}

TRIMTAB_HOOK void GOMP_parallel_sections(Body body, void* data, unsigned threads, unsigned count,
                                         unsigned flags) {
  gnu_parallel<void>(__func__, body, data, threads, count, flags);
}

#define TRIMTAB_CHUNKED_LOOP(schedule)                                                         \
  TRIMTAB_HOOK void GOMP_parallel_loop_##schedule(Body body, void* data, unsigned threads,     \
                                                  long start, long end, long step, long chunk, \
                                                  unsigned flags) {                            \
    gnu_parallel<void>(__func__, body, data, threads, start, end, step, chunk, flags);         \
  }
TRIMTAB_CHUNKED_LOOP(static)
TRIMTAB_CHUNKED_LOOP(dynamic)
TRIMTAB_CHUNKED_LOOP(guided)
TRIMTAB_CHUNKED_LOOP(nonmonotonic_dynamic)
TRIMTAB_CHUNKED_LOOP(nonmonotonic_guided)

#define TRIMTAB_RUNTIME_LOOP(schedule)                                                            \
  TRIMTAB_HOOK void GOMP_parallel_loop_##schedule(                                                \
      Body body, void* data, unsigned threads, long start, long end, long step, unsigned flags) { \
    gnu_parallel<void>(__func__, body, data, threads, start, end, step, flags);                   \
  }
TRIMTAB_RUNTIME_LOOP(runtime)
TRIMTAB_RUNTIME_LOOP(nonmonotonic_runtime)
TRIMTAB_RUNTIME_LOOP(maybe_nonmonotonic_runtime)

TRIMTAB_HOOK void __kmpc_push_num_threads(const Place* place, int thread, int count) {
  static std::atomic<void*> real;
  if (real == nullptr) real = runtime_symbol(__func__, __builtin_return_address(0));
  next_team_is_sized = true;
  reinterpret_cast<void (*)(const Place*, int, int)>(real.load())(place, thread, count);
}

// A false `if` clause leads here, and uses up the size.
TRIMTAB_HOOK void __kmpc_serialized_parallel(const Place* place, int thread) {
  static std::atomic<void*> real;
  if (real == nullptr) real = runtime_symbol(__func__, __builtin_return_address(0));
  next_team_is_sized = false;
  reinterpret_cast<void (*)(const Place*, int)>(real.load())(place, thread);
}

TRIMTAB_HOOK void __kmpc_fork_call(const Place* place, int count, void* body, ...) {
  constexpr int usual = 16;
  constexpr int most = 1024;
  if (count > most) {
    (void)std::fputs("trimtab: a region shares more than 1,024 variables, which is the limit\n",
                     stderr);
    _exit(1);
  }
  const Visit visit({__func__, body, place, __builtin_return_address(0)},
                    std::exchange(next_team_is_sized, false));
  if (visit.team != 0) {
    call<void(const Place*, int, int)>(visit.region, push_threads)(
        place, call<int(const Place*)>(visit.region, get_thread)(place), visit.team);
  }
  va_list list;
  va_start(list, body);
  if (count <= usual) {
    fork_with(visit.region, place, count, body, list, std::make_index_sequence<usual>());
  } else {
    fork_with(visit.region, place, count, body, list, std::make_index_sequence<most>());
  }
  va_end(list);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace trimtab::regions
