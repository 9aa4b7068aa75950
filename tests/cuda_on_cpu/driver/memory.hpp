#pragma once

// A device's memory is protected except while that device uses it, so that neither the host nor
// another device can read it through a pointer.

#include "machine.hpp"

namespace cuda_on_cpu {

constexpr size_t memory_size = size_t{8} << 30;
constexpr int pinned = -1;    // in place of a device: the host's memory, which all devices reach
constexpr int pageable = -2;  // any that the mock did not allocate

struct Allocation {
  char* start;
  size_t size;
  int device;
  bool is_mapped;  // by cuMemMap, and not cudaMalloc
  bool is_open = false;
};

// Addresses that fault, or null.
char* reserve(size_t size);
void add_allocation(const Allocation& allocation);
void remove_allocation(const void* start);

// Poisoned, and as close before a protected page as its alignment allows.
cudaError_t allocate(void** memory, size_t size, int device);
cudaError_t release(void* memory);

Allocation* allocation_at(const void* address);
int owner_of(const void* address);
bool overruns(const void* address, size_t size);

void open_allocation_at(const void* address);
void open_only(int device);

}  // namespace cuda_on_cpu
