#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "base/units.hpp"

namespace trimtab::core {

// A queue from any threads to one.
template <class Letter>
class Mailbox {
 public:
  void post(Letter letter) {
    {
      const std::scoped_lock lock(mutex_);
      letters_.push_back(std::move(letter));
    }
    posted_.notify_one();
  }

  // Empty if none comes in time.
  [[nodiscard]] std::optional<Letter> take(Seconds patience) {
    std::unique_lock lock(mutex_);
    if (letters_.empty() && patience > Seconds(0))
      posted_.wait_for(lock, patience, [&] { return !letters_.empty(); });
    if (letters_.empty()) return std::nullopt;
    std::optional<Letter> letter = std::move(letters_.front());
    letters_.pop_front();
    return letter;
  }

 private:
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<Letter> letters_;
};

}  // namespace trimtab::core
