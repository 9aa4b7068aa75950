#pragma once

#include <cstddef>
#include <string>

namespace trimtab::core {

// A seat, wherever it is, and what has become of it.
struct Member {
  std::size_t rank = 0;
  std::size_t seat = 0;  // among that rank's
  std::string node;
  std::string host;
  bool has_copy = false;  // of the problem's files
  std::string device_id;  // these two are empty until it has opened its device
  std::string device;
  std::size_t trials = 0;
  std::string dropped;  // why; empty while it serves
};

}  // namespace trimtab::core
