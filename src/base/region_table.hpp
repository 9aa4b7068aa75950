#pragma once

// What the tuner and its hooks share. In each process that enters a region, the library
// maps a Table as a file of its own, so the counts survive however the process ends.

#include <array>
#include <atomic>
#include <cstdint>

namespace trimtab::regions {

// The environment. A level is "id=number", and several are joined by ';'.
inline constexpr const char* log_variable = "TRIMTAB_REGION_LOG";  // the folder for the tables
inline constexpr const char* threads_variable = "TRIMTAB_THREADS";
inline constexpr const char* frequencies_variable = "TRIMTAB_FREQUENCIES";  // MHz; "*" is outside
inline constexpr const char* frequency_files_variable = "TRIMTAB_FREQUENCY_FILES";  // with ':'
inline constexpr const char* guard_variable = "TRIMTAB_GUARD";  // they are set while this pid lives
// Asks for the cost of a switch to this level and back; 0 is half the threads.
inline constexpr const char* probe_variable = "TRIMTAB_PROBE";

inline constexpr const char* cupti_variable =
    "TRIMTAB_CUPTI";  // the library's path, if it is known

enum class Kind : std::uint32_t {
  gnu_openmp,
  llvm_openmp,
  kokkos,
  marked,
  mpi,
  cuda_kernel,
  cuda_copy
};

struct Region {
  std::atomic<std::uint64_t> key;  // 0 for a free slot
  std::atomic<bool> is_ready;
  Kind kind;
  std::atomic<std::uint32_t> threads;  // the largest team that it left to us to choose
  std::atomic<std::uint64_t> calls;
  std::atomic<std::uint64_t> nanoseconds;
  std::uint64_t first_entered;
  std::uint64_t offset;          // in the module, of the code that names it
  std::array<char, 96> id;       // the same in every run of one build
  std::array<char, 1536> label;  // its name, or LLVM's ";file;function;line;"
  std::array<char, 512> module;

  // Only the library uses these.
  std::uint32_t wanted_threads;
  std::uint32_t wanted_khz;
  std::array<void*, 5> runtime;
};

struct Table {
  std::atomic<std::uint64_t> switch_nanoseconds;
  std::atomic<std::uint64_t> lost_entries;  // of regions for which there was no room
  std::atomic<bool> lacks_cupti;            // the process used CUDA, and could not be traced
  std::array<Region, 4096> regions;
};

// Where a thread was, after it had run for `length`. Times are in nanoseconds.
struct StackSample {
  std::uint64_t time;
  std::uint64_t length;
  std::atomic<std::uint32_t> depth;      // 0 until it is whole
  std::uint32_t held_up;                 // microseconds for which it was ready, and had no core
  std::array<std::uint64_t, 29> frames;  // the innermost first
};

// The file "samples-XXXXXX" of a process, beside a copy of its /proc/self/maps with ".maps" added.
struct SampleLog {
  std::atomic<std::uint64_t> count;
  std::array<StackSample, 1 << 18> samples;
};

}  // namespace trimtab::regions
