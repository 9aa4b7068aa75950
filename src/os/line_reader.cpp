#include "os/line_reader.hpp"

#include <poll.h>

#include <array>

namespace trimtab::core {
namespace {

constexpr std::size_t longest_line = std::size_t{16} << 20;
constexpr std::size_t chatter_kept = 2000;

// At the end of the stream, `descriptor` becomes one that poll() passes over.
void append_from(int& descriptor, std::string& text) {
  std::array<char, 65536> chunk;  // NOLINT(cppcoreguidelines-pro-type-member-init): read fills it
  const auto count = read(descriptor, chunk.data(), chunk.size());
  if (count > 0) {
    text.append(chunk.data(), count);
  } else {
    descriptor = -1;
  }
}

}  // namespace

std::optional<std::string> LineReader::next(std::optional<Seconds> patience) {
  const auto deadline = patience ? after(*patience) : Clock::time_point::max();
  std::size_t end = unread_.find('\n');
  while (end == std::string::npos && input_ >= 0) {
    const std::size_t searched = unread_.size();
    if (searched > longest_line) {
      throw InputError({where_.file, where_.line + 1}, "the line passes the limit of 16 MiB",
                       "end each configuration with a newline");
    }
    if (Clock::now() > deadline)
      throw InputError({where_.file}, "it has said nothing for " + duration_text(*patience));
    read_more();
    end = unread_.find('\n', searched);
  }
  stop_.throw_if_raised();
  if (unread_.empty()) return std::nullopt;
  std::string line = unread_.substr(0, end);
  unread_.erase(0, line.size() + 1);
  ++where_.line;
  return line;
}

void LineReader::read_more() {
  constexpr int glance_ms = 1000;
  std::array<pollfd, 3> watched{
      {{input_, POLLIN, 0}, {chatter_, POLLIN, 0}, {stop_.descriptor(), POLLIN, 0}}};
  poll(watched.data(), watched.size(), glance_ms);
  stop_.throw_if_raised();
  // The chatter comes first, so that a writer's last words are had before its end is seen.
  if (watched[1].revents != 0) {
    append_from(chatter_, last_chatter_);
    if (last_chatter_.size() > chatter_kept)
      last_chatter_.erase(0, last_chatter_.size() - chatter_kept);
  }
  if (watched[0].revents != 0) append_from(input_, unread_);
}

}  // namespace trimtab::core
