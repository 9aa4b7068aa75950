#pragma once

#include <functional>
#include <map>

#include "measure/plan.hpp"
#include "os/shared_memory.hpp"
#include "problem/instance.hpp"

namespace trimtab::core {

// The initial and expected contents of buffers, in memory that workers attach. The tuner holds
// them, so a worker that is replaced costs no refill and no second run of the reference, and the
// reference can run on another device than the kernel.
class Workloads {
 public:
  // Runs the reference in the configuration `point`, writing to the workload's expected memory.
  using Capture = std::function<void(const Point& point, const Settings& resized, const Workload&)>;

  Workloads(const Instance& instance, Capture capture);

  // The buffers' sizes, with no memory. Throws InputError if they cannot be had.
  [[nodiscard]] Workload outline(const Scope& scope) const;
  // With the initial contents too. Throws InputError if a fill fails.
  [[nodiscard]] Workload inputs(const Scope& scope);
  // Adds the expected contents to what `inputs` gave. The memory lasts until `make_room`.
  void add_expected(Workload& workload, const Point& point, const Settings& resized);

  // Frees what is held, if it has grown large and is not what `workload` needs.
  void make_room(const Workload& workload);

 private:
  [[nodiscard]] std::string answer_key(const Scope& scope, const Settings& resized) const;

  const Instance& instance_;
  const KernelTarget& target_;
  std::vector<const Argument*> buffers_;
  Capture capture_;
  std::map<std::string, SharedMemory> memories_;
  std::string latest_;
};

}  // namespace trimtab::core
