#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace trimtab::core {

// Memory that other processes attach by its id. It is System V memory, marked for removal at once:
// that leaves nothing behind after kill -9, and is not bound by the size of /dev/shm or ulimit -f.
class SharedMemory {
 public:
  // Filled with zeros.
  [[nodiscard]] static SharedMemory create(std::size_t size);
  [[nodiscard]] static SharedMemory attach(int id, std::size_t size, bool writable);

  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] std::span<std::byte> bytes() const { return {start_.get(), size_}; }

 private:
  struct Detach {
    void operator()(std::byte* start) const noexcept;
  };

  SharedMemory(int id, void* start, std::size_t size);

  int id_;
  std::unique_ptr<std::byte, Detach> start_;
  std::size_t size_;
};

}  // namespace trimtab::core
