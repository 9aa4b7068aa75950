#include "os/shared_memory.hpp"

#include <sys/shm.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>

#include "base/units.hpp"
#include "os/files.hpp"

namespace trimtab::core {

SharedMemory SharedMemory::create(std::size_t size) {
  const int id = shmget(IPC_PRIVATE, std::max<std::size_t>(size, 1), IPC_CREAT | 0600);
  if (id < 0) throw_errno("allocate " + bytes_text(size) + " of shared memory");
  void* start = shmat(id, nullptr, 0);
  const int error = errno;
  shmctl(id, IPC_RMID, nullptr);
  errno = error;
  return {id, start, size};
}

SharedMemory SharedMemory::attach(int id, std::size_t size, bool writable) {
  return {id, shmat(id, nullptr, writable ? 0 : SHM_RDONLY), size};
}

SharedMemory::SharedMemory(int id, void* start, std::size_t size) : id_(id), size_(size) {
  if (reinterpret_cast<std::intptr_t>(start) == -1) throw_errno("attach shared memory");
  start_.reset(static_cast<std::byte*>(start));
}

void SharedMemory::Detach::operator()(std::byte* start) const noexcept { shmdt(start); }

}  // namespace trimtab::core
