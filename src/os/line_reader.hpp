#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/units.hpp"
#include "os/stop_flag.hpp"

namespace trimtab::core {

// Lines from a pipe or a socket, each as soon as it is whole.
class LineReader {
 public:
  // `chatter`, if given, is drained meanwhile, so that its writer never blocks.
  LineReader(int input, Location where, const StopFlag& stop, int chatter = -1)
      : input_(input), chatter_(chatter), where_(std::move(where)), stop_(stop) {}

  // Empty at the end of the input. Throws Stopped, and an InputError for a line of over 16 MiB or
  // for a silence longer than `patience`.
  [[nodiscard]] std::optional<std::string> next(std::optional<Seconds> patience = std::nullopt);

  // Of the last line.
  [[nodiscard]] const Location& where() const { return where_; }
  // The end of the chatter so far.
  [[nodiscard]] const std::string& last_chatter() const { return last_chatter_; }

 private:
  void read_more();

  int input_;
  int chatter_;
  Location where_;
  const StopFlag& stop_;
  std::string unread_;
  std::string last_chatter_;
};

}  // namespace trimtab::core
