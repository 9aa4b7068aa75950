#include "cluster/link.hpp"

#include <algorithm>
#include <thread>

#include "base/text.hpp"
#include "cluster/launcher.hpp"
#include "executor/worker_process.hpp"
#include "os/library.hpp"
#include "os/machine.hpp"

namespace trimtab::core {
namespace {

std::unique_ptr<Transport> open_transport() {
  const Path file = find_worker().parent_path() / "libtrimtab-mpi.so";
  if (!is_file(file)) {
    throw InputError({"--mpi"},
                     format("there is no '{}': this Trimtab was built without MPI", file.string()),
                     "install Open MPI (Debian's libopenmpi-dev and openmpi-bin), and build again");
  }
  const auto module = Library::open(file);
  if (!module) {
    throw InputError({"--mpi"}, "cannot load MPI: " + Library::last_error(),
                     "install the MPI that Trimtab was built with, or load its environment module");
  }
  decltype(trimtab_open_transport)* open = nullptr;
  module->bind(open, "trimtab_open_transport");
  return std::unique_ptr<Transport>(open());
}

}  // namespace

Link::Link() : hello_{node_identity(), host_name(), granted_cores()}, transport_(open_transport()) {
  leave_launchers_job();
}

void Link::send(std::size_t rank, const Message& message) {
  transport_->send(rank, encode_message(message));
  last_message_ = Clock::now();
}

void Link::flush() {
  while (!transport_->has_sent_all()) std::this_thread::sleep_for(nap());
}

std::optional<Link::Letter> Link::poll() {
  const auto parcel = transport_->poll();
  if (!parcel) return std::nullopt;
  last_message_ = Clock::now();
  return Letter{parcel->sender, decode_message(parcel->bytes)};
}

// Every seat waits on rank 0, and there is only one of it, so it may look more often.
Seconds Link::nap() const {
  const Seconds silence = Clock::now() - last_message_;
  return rank() == 0 ? std::clamp<Seconds>(silence / 32, Milliseconds(0.2), Milliseconds(5))
                     : std::clamp<Seconds>(silence / 4, Milliseconds(0.4), Milliseconds(20));
}

}  // namespace trimtab::core
