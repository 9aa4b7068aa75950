#pragma once

#include "measure/backend.hpp"
#include "os/mapping.hpp"

namespace trimtab::core {

// A buffer in the host's memory, between guard bands, between ranges where any access faults.
class HostBuffer {
 public:
  HostBuffer(BufferData data, std::size_t position);

  [[nodiscard]] const std::string& name() const { return data_.plan.name; }
  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

  // Each acts only on its kind of buffer: read_write, and write.
  void restore();
  void poison();

  [[nodiscard]] Inspection inspect() const;
  // The index that an address would have, if it lies in the ranges around this buffer.
  [[nodiscard]] std::optional<std::int64_t> index_near(const void* address) const;

 private:
  [[nodiscard]] std::byte guard_byte(const std::byte* address) const;

  BufferData data_;
  std::array<std::byte, 4> guard_;
  Mapping mapping_;
  std::span<std::byte> before_;
  std::span<std::byte> bytes_;
  std::span<std::byte> after_;
};

}  // namespace trimtab::core
