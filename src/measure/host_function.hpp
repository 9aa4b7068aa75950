#pragma once

#include <span>
#include <vector>

#include "measure/plan.hpp"

namespace trimtab::core {

// The C boundary that the C and C++ back end wraps around the user's function. Each operand is a
// buffer or points to a scalar. It returns 0 if a verifier rejects the answer, and otherwise 1.
inline constexpr const char* host_entry_name = "trimtab_entry_1";

// Such a function, loaded into this process from the bytes of its shared library.
class HostFunction {
 public:
  // Throws VariantFailed.
  explicit HostFunction(const std::string& binary);

  bool operator()(std::span<void* const> operands) const { return entry_(operands.data()) != 0; }

 private:
  int (*entry_)(void* const* operands) = nullptr;
};

// What such a function is called with. It holds its own aligned copies of the scalars.
class HostOperands {
 public:
  // `address_of` is asked for each operand that is a buffer.
  template <class AddressOf>
  HostOperands(const std::vector<Operand>& operands, const AddressOf& address_of)
      : scalars_(operands.size()) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      operands[i].bytes.copy(reinterpret_cast<char*>(&scalars_[i]), sizeof scalars_[i]);
      pointers_.push_back(operands[i].buffer ? address_of(operands[i]) : &scalars_[i]);
    }
  }
  HostOperands(const HostOperands&) = delete;
  HostOperands& operator=(const HostOperands&) = delete;

  [[nodiscard]] std::span<void*> pointers() { return pointers_; }

 private:
  std::vector<std::uint64_t> scalars_;
  std::vector<void*> pointers_;
};

}  // namespace trimtab::core
