#include <algorithm>

#include "../common/random.hpp"
#include "md5.hpp"

void make_digest(std::uint32_t* wanted) {
  Random random;
  unsigned char key[KEY_LENGTH];
  for (unsigned char& byte : key) byte = random.below(BASE);
  std::copy_n(md5(key, KEY_LENGTH).begin(), 4, wanted);
}
