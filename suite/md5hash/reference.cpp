#include <algorithm>
#include <stdexcept>

#include "md5.hpp"

void md5hash_reference(unsigned char* key, std::uint32_t* checksum, const std::uint32_t* wanted,
                       std::uint32_t units) {
  // RFC 1321 gives 900150983cd24fb0d6963f7d28e17f72, whose words are little-endian.
  const unsigned char abc[] = {'a', 'b', 'c'};
  if (md5(abc, 3) != Digest{0x98500190, 0xb04fd23c, 0x7d3f96d6, 0x727fe128}) {
    throw std::logic_error("the reference's MD5 of \"abc\" is wrong");
  }

  std::uint32_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (std::uint64_t number = 0; number < std::uint64_t{units} * BASE; ++number) {
    unsigned char tried[KEY_LENGTH];
    std::uint64_t rest = number;
    for (unsigned char& byte : tried) {
      byte = rest % BASE;
      rest /= BASE;
    }
    const Digest digest = md5(tried, KEY_LENGTH);
    for (const std::uint32_t word : digest) sum += word;
    if (std::equal(digest.begin(), digest.end(), wanted)) std::copy_n(tried, KEY_LENGTH, key);
  }
  *checksum += sum;
}
