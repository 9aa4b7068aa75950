#include "memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <map>

namespace cuda_on_cpu {
namespace {

constexpr size_t moat = 1 << 20;

// Never destroyed, since a host function's static objects may free memory at exit.
auto& allocations = *new std::map<const void*, Allocation>;

size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }
char* page_of(char* address) { return address - Word(address) % getpagesize(); }

void set_open(Allocation& allocation, bool is_open) {
  if (allocation.is_open == is_open) return;
  allocation.is_open = is_open;
  char* first = page_of(allocation.start);
  mprotect(first, allocation.start + allocation.size - first,
           is_open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

}  // namespace

char* reserve(size_t size) {
  void* start = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<char*>(start);
}

void add_allocation(const Allocation& allocation) {
  Allocation& added = allocations[allocation.start] = allocation;
  set_open(added, true);
  std::memset(added.start, poison, added.size);
  set_open(added, added.device == pinned);
}

void remove_allocation(const void* start) {
  set_open(allocations.at(start), false);
  allocations.erase(start);
}

cudaError_t allocate(void** memory, size_t size, int device) {
  *memory = nullptr;
  if (size == 0) return cudaSuccess;
  const size_t pages = round_up(size, getpagesize());
  char* whole = size <= memory_size ? reserve(pages + 2 * moat) : nullptr;
  if (whole == nullptr) return fail(cudaErrorMemoryAllocation, "out of memory");
  char* start = whole + moat + pages - round_up(size, 256);
  add_allocation({start, size, device, false});
  *memory = start;
  return cudaSuccess;
}

cudaError_t release(void* memory) {
  if (memory == nullptr) return cudaSuccess;
  const Allocation* found = allocation_at(memory);
  if (found == nullptr || found->start != memory || found->is_mapped)
    return fail(cudaErrorInvalidValue, "freeing what was not allocated");
  const Allocation allocation = *found;
  remove_allocation(memory);
  munmap(page_of(allocation.start) - moat, round_up(allocation.size, getpagesize()) + 2 * moat);
  return cudaSuccess;
}

Allocation* allocation_at(const void* address) {
  const auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return nullptr;
  Allocation& before = std::prev(after)->second;
  return address <= before.start + before.size ? &before : nullptr;
}

int owner_of(const void* address) {
  const Allocation* allocation = allocation_at(address);
  return allocation ? allocation->device : pageable;
}

bool overruns(const void* address, size_t size) {
  const Allocation* allocation = allocation_at(address);
  return allocation && size > allocation->size - (Word(address) - Word(allocation->start));
}

void open_allocation_at(const void* address) {
  if (Allocation* allocation = allocation_at(address)) set_open(*allocation, true);
}

void open_only(int device) {
  for (auto& [start, allocation] : allocations)
    set_open(allocation, allocation.device == device || allocation.device == pinned);
}

}  // namespace cuda_on_cpu
