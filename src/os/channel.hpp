#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace trimtab::core {

// Messages on a stream socket: each is its length in eight bytes, then its bytes.

// False if the other end has gone.
bool send_message(int socket, std::string_view message);

// Gathers whole messages from bytes that come in any pieces.
class Inbox {
 public:
  // Reads once. False at the end of the stream.
  bool fill_from(int socket);
  [[nodiscard]] std::optional<std::string> take();

 private:
  std::string bytes_;
};

}  // namespace trimtab::core
