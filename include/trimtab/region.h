/* Marks a phase of a C or C++ program as a region for `trimtab screen`. Copy this file; there is
 * nothing to link (before glibc 2.34, -ldl). Outside a screening, the marks do nothing.
 *
 *   int team = trimtab_region_begin("exchange", 8);
 *   ... start `team` threads, and join them ...
 *   trimtab_region_end();
 *
 * End a region on the thread that began it. A region within another is a part of that one. */
#ifndef TRIMTAB_REGION_H
#define TRIMTAB_REGION_H

#include <dlfcn.h>

/* NOLINTBEGIN(modernize-*): this is C too */
typedef int (*TrimtabRegionHook)(const char* name, int threads);

static inline int trimtab_region_call(const char* name, int threads) {
  static __thread TrimtabRegionHook hook;
  static __thread int has_looked;
  if (!has_looked) {
    void* address = dlsym(dlopen(0, RTLD_LAZY), "trimtab_region_hook_1");
    __builtin_memcpy(&hook, &address, sizeof hook);
    has_looked = 1;
  }
  return hook ? hook(name, threads) : threads;
}

/* `threads` is how many the phase would use, or 0 if that is not yours to choose. It gives how many
 * to use, which is never more. */
static inline int trimtab_region_begin(const char* name, int threads) {
  return trimtab_region_call(name, threads);
}

static inline void trimtab_region_end(void) { trimtab_region_call(0, 0); }
/* NOLINTEND(modernize-*) */

#endif
