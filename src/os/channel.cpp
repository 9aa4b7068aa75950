#include "os/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>

namespace trimtab::core {

bool send_message(int socket, std::string_view message) {
  const std::uint64_t length = message.size();
  std::string frame(sizeof length, '\0');
  std::memcpy(frame.data(), &length, sizeof length);
  frame += message;
  for (std::string_view rest = frame; !rest.empty();) {
    const auto count = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) rest.remove_prefix(count);
  }
  return true;
}

bool Inbox::fill_from(int socket) {
  std::array<char, 65536> chunk;  // NOLINT(*-member-init): recv() fills it
  const auto count = recv(socket, chunk.data(), chunk.size(), 0);
  if (count > 0) bytes_.append(chunk.data(), count);
  return count > 0 || (count < 0 && errno == EINTR);
}

std::optional<std::string> Inbox::take() {
  std::uint64_t length = 0;
  if (bytes_.size() < sizeof length) return std::nullopt;
  std::memcpy(&length, bytes_.data(), sizeof length);
  if (bytes_.size() - sizeof length < length) return std::nullopt;
  std::string message = bytes_.substr(sizeof length, length);
  bytes_.erase(0, sizeof length + length);
  return message;
}

}  // namespace trimtab::core
