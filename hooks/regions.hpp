#pragma once

// A program may enter a region from any thread, before main or while it exits. So nothing here
// allocates, throws or has a destructor to run at exit.

#include <climits>

#include "base/region_table.hpp"

#define TRIMTAB_HOOK extern "C" __attribute__((visibility("default")))

namespace trimtab::regions {

[[nodiscard]] Table& table();
[[nodiscard]] std::uint64_t now();
// A thousand times the number that a variable such as TRIMTAB_THREADS gives this id; or 0.
[[nodiscard]] std::uint32_t thousandths_in(const char* variable, const char* id);

// `describe` is called for a region that is new, and must give it its kind and its id.
[[nodiscard]] Region& find_region(std::uint64_t key, void (*describe)(Region&, const void*),
                                  const void* subject);

// One that goes by a name.
[[nodiscard]] Region& named_region(Kind kind, const char* name);

// The function that we stand in for. `user` is an address in the code that calls it: a library
// that was opened with RTLD_LOCAL, as Python's are, may have a runtime of its own.
[[nodiscard]] void* runtime_symbol(const char* name, void* user);
// A new file in the log's folder, mapped; null if there is no log. `path` gets its name.
[[nodiscard]] void* map_log_file(const char* start, std::size_t size,
                                 std::array<char, PATH_MAX>& path);

// Only a thread's outermost region counts, and that is the one returned.
Region& enter(Region& region);
void leave();
// For a part of `region` that would take `own` threads if it were left alone.
[[nodiscard]] int team_for(Region& region, int own);

// These do nothing unless the environment names files to write.
void open_frequency_files();
[[nodiscard]] bool has_frequency_files();
// 0 is the frequency outside regions.
void set_frequency(std::uint32_t khz);

}  // namespace trimtab::regions
