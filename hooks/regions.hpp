#pragma once

// A program may enter a region from any thread, before main or while it exits. So nothing here
// allocates, throws or has a destructor to run at exit.

#include "base/region_table.hpp"

#define TRIMTAB_HOOK extern "C" __attribute__((visibility("default")))

namespace trimtab::regions {

[[nodiscard]] Table& table();
[[nodiscard]] std::uint64_t now();
// The number that a variable such as TRIMTAB_THREADS gives this id, or 0.
[[nodiscard]] double level_in(const char* variable, const char* id);

// `describe` is called for a region that is new, and must give it its kind and its id.
[[nodiscard]] Region& find_region(std::uint64_t key, void (*describe)(Region&, const void*),
                                  const void* subject);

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
