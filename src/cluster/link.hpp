#pragma once

#include <memory>

#include "cluster/messages.hpp"
#include "cluster/transport.hpp"

namespace trimtab::core {

// This rank's messages to and from the others.
class Link {
 public:
  struct Letter {
    std::size_t sender = 0;
    Message message;
  };

  // Starts MPI. Throws if it, or our module for it, is missing.
  Link();
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link() { flush(); }

  [[nodiscard]] std::size_t rank() const { return transport_->rank(); }
  [[nodiscard]] std::size_t size() const { return transport_->size(); }
  // What this rank says of itself, as it was when it started.
  [[nodiscard]] const notices::Hello& hello() const { return hello_; }

  void send(std::size_t rank, const Message& message);
  // Waits until all that was sent has left.
  void flush();
  [[nodiscard]] std::optional<Letter> poll();
  // How long to sleep before the next poll: a share of the time since the last message.
  [[nodiscard]] Seconds nap() const;

 private:
  notices::Hello hello_;
  std::unique_ptr<Transport> transport_;
  Clock::time_point last_message_ = Clock::now();
};

}  // namespace trimtab::core
