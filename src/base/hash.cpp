#include "base/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/text.hpp"

namespace trimtab::core {

std::uint64_t hash64(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string digest_parts(std::span<const std::string> parts) {
  std::string framed;
  for (const std::string& part : parts) framed += format("{}:{}", part.size(), part);
  return digest(framed);
}

}  // namespace trimtab::core
