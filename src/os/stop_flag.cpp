#include "os/stop_flag.hpp"

#include <sys/eventfd.h>

#include "os/files.hpp"

namespace trimtab::core {

StopFlag::StopFlag() : event_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!event_) throw_errno("make an eventfd");
}

void StopFlag::raise() noexcept {
  raised_ = true;
  eventfd_write(event_.get(), 1);
}

void StopFlag::lower() noexcept {
  raised_ = false;
  eventfd_t count = 0;
  eventfd_read(event_.get(), &count);
}

}  // namespace trimtab::core
