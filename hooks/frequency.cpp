// The frequency knob, of regions.hpp.
#include <fcntl.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "regions.hpp"

namespace trimtab::regions {
namespace {

std::array<int, 4096> files;
std::size_t file_count;
std::uint32_t outside_khz;
std::atomic<std::uint32_t> current_khz;
pid_t guard;

}  // namespace

void open_frequency_files() {
  const char* guard_text = std::getenv(guard_variable);
  const char* paths = std::getenv(frequency_files_variable);
  if (guard_text == nullptr || paths == nullptr) return;
  guard = static_cast<pid_t>(std::strtol(guard_text, nullptr, 10));
  current_khz = outside_khz =
      static_cast<std::uint32_t>((level_in(frequencies_variable, "*") * 1000) + 0.5);
  while (*paths != '\0' && outside_khz != 0 && file_count < files.size()) {
    const std::size_t length = std::strcspn(paths, ":");
    std::array<char, PATH_MAX> path{};
    (void)std::snprintf(path.data(), path.size(), "%.*s", static_cast<int>(length), paths);
    files[file_count] = open(path.data(), O_WRONLY | O_CLOEXEC);
    if (files[file_count++] < 0) {  // to go on would be to measure a setting that was never made
      std::perror(path.data());
      _exit(1);
    }
    paths += length + (paths[length] == ':' ? 1 : 0);
  }
}

bool has_frequency_files() { return file_count > 0; }

// Once the tuner has gone, its guardian puts the old settings back, and they must stay.
void set_frequency(std::uint32_t khz) {
  if (khz == 0) khz = outside_khz;
  if (file_count == 0 || current_khz.exchange(khz) == khz || kill(guard, 0) != 0) return;
  std::array<char, 16> text{};
  const int length = std::snprintf(text.data(), text.size(), "%u\n", khz);
  // A limit that is refused now is written again later in the list.
  for (std::size_t i = 0; i < file_count; ++i) (void)!pwrite(files[i], text.data(), length, 0);
}

}  // namespace trimtab::regions
