#pragma once

#include <deque>
#include <span>
#include <vector>

#include "measure/plan.hpp"

namespace trimtab::core {

// The C boundary that the C and C++ back end wraps around the user's function. Each operand is a
// buffer or points to a scalar. It returns 0 if a verifier rejects the answer or a launch failed,
// and otherwise 1. One more operand follows those of a timed call: a double, for its own time.
inline constexpr const char* host_entry_name = "trimtab_entry_1";

inline constexpr std::size_t largest_scalar = 128;  // sixteen doubles

// Such a function, loaded into this process from the bytes of its shared library.
class HostFunction {
 public:
  // Throws VariantFailed.
  explicit HostFunction(const std::string& binary);

  bool operator()(std::span<void* const> operands) const { return entry_(operands.data()) != 0; }

 private:
  int (*entry_)(void* const* operands) = nullptr;
};

// What a function or a kernel is called with. It holds its own aligned copies of the scalars.
class HostOperands {
 public:
  // Those of all the steps, in order. `address_of` is asked for each operand that is a buffer.
  template <class AddressOf>
  HostOperands(std::span<const Step> steps, const AddressOf& address_of) {
    for (const Step& step : steps) {
      for (const Operand& operand : step.operands) {
        Scalar& scalar = scalars_.emplace_back();
        operand.bytes.copy(scalar.bytes.data(), scalar.bytes.size());
        pointers_.push_back(operand.buffer ? address_of(operand) : &scalar);
      }
    }
  }
  HostOperands(const HostOperands&) = delete;
  HostOperands& operator=(const HostOperands&) = delete;

  [[nodiscard]] std::span<void*> pointers() { return pointers_; }

 private:
  struct alignas(largest_scalar) Scalar {
    std::array<char, largest_scalar> bytes;
  };

  std::deque<Scalar> scalars_;
  std::vector<void*> pointers_;
};

}  // namespace trimtab::core
