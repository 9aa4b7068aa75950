#include "os/mapping.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/hash.hpp"
#include "os/descriptor.hpp"

namespace trimtab::core {

void Unmap::operator()(std::byte* start) const noexcept { munmap(start, size); }

std::string digest_file(const Path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return "missing";
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return digest("");
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) throw_errno("map '" + path.string() + "'");
  const Mapping mapping(static_cast<std::byte*>(start), Unmap{size});
  return digest({static_cast<const char*>(start), size});
}

}  // namespace trimtab::core
