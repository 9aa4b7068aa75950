#pragma once

#include <atomic>
#include <exception>

#include "os/descriptor.hpp"

namespace trimtab::core {

// Thrown out of a wait once its StopFlag is raised.
class Stopped : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

// A request to stop, which poll() can wait on.
class StopFlag {
 public:
  StopFlag();

  // Safe in a signal handler.
  void raise() noexcept;
  void lower() noexcept;
  [[nodiscard]] bool raised() const { return raised_; }
  void throw_if_raised() const {
    if (raised()) throw Stopped();
  }
  // Readable once raised.
  [[nodiscard]] int descriptor() const { return event_.get(); }

 private:
  std::atomic<bool> raised_ = false;
  Descriptor event_;
};

}  // namespace trimtab::core
