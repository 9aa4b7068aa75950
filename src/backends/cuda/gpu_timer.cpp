#include "backends/cuda/gpu_timer.hpp"

namespace trimtab::core::cuda {

GpuTimer::GpuTimer(int device)
    : nominal_ghz_(driver().attribute(DeviceAttribute::clock_khz, device) / 1e6) {
  constexpr unsigned mapped_to_device = 2;
  void* memory = nullptr;
  driver().check(driver().host_allocate(&memory, sizeof(Gate), mapped_to_device), "cuMemHostAlloc");
  gate_.reset(static_cast<Gate*>(memory));
}

std::optional<Timing> GpuTimer::time(const Support& support, std::uint32_t count,
                                     const std::function<void(std::size_t run)>& before,
                                     const std::function<void()>& timed, bool is_gated) {
  const Driver& api = driver();
  while (events_.size() < 2 * std::size_t{count}) {
    Event* event = nullptr;
    api.check(api.event_create(&event, 0), "cuEventCreate");
    events_.emplace_back(event);
  }
  const auto event = [&](std::size_t run, std::size_t end) {
    return events_[(2 * run) + end].get();
  };

  constexpr std::uint64_t patience_ns = 5'000'000;
  volatile Gate& gate = *gate_;
  gate.open = is_gated ? 0 : 1;
  enqueue_support(support.hold, 1, 1, gate_.get(), patience_ns);
  for (std::size_t run = 0; run < count; ++run) {
    before(run);
    api.check(api.event_record(event(run, 0), nullptr), "cuEventRecord");
    timed();
    api.check(api.event_record(event(run, 1), nullptr), "cuEventRecord");
  }
  gate.open = 1;
  api.check(api.context_synchronize(), "cuCtxSynchronize");
  if (gate.gave_up != 0) return std::nullopt;

  const double ghz = static_cast<double>(gate.cycles) / static_cast<double>(gate.nanoseconds);
  Timing timing;
  if (nominal_ghz_ > 0) timing.clock_share = ghz / nominal_ghz_;
  for (std::size_t run = 0; run < count; ++run) {
    float milliseconds = 0;
    api.check(api.event_elapsed_time(&milliseconds, event(run, 0), event(run, 1)),
              "cuEventElapsedTime");
    timing.times.emplace_back(milliseconds);
  }
  return timing;
}

}  // namespace trimtab::core::cuda
