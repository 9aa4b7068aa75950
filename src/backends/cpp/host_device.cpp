#include "backends/cpp/host_device.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>

#include "measure/host.hpp"
#include "measure/host_buffer.hpp"
#include "measure/host_function.hpp"

namespace trimtab::core {
namespace {

class HostDevice final : public DeviceWithHostBuffers {
 public:
  void prepare(const std::vector<BufferData>& buffers, const std::string& /*support*/) override {
    make_buffers(buffers, false);
  }

  void load(const Launch& launch) override {
    if (function_) return;
    function_.emplace(launch.binary);
    leave_variants_modes();
  }

  Timing run(const Launch& launch, std::uint32_t count) override {
    HostOperands operands(launch.steps, [&](const Operand& operand) -> void* {
      return buffers_[*operand.buffer].bytes().data();
    });
    double own_time = 0;
    std::vector<void*> pointers(operands.pointers().begin(), operands.pointers().end());
    pointers.push_back(&own_time);
    std::vector<Clock::duration> spans(count);
    std::vector<double> own_times(count);
    const pid_t process = getpid();
    std::fesetenv(&variants_modes_);
    for (std::uint32_t i = 0; i < count; ++i) {
      if (i > 0) std::ranges::for_each(buffers_, &HostBuffer::restore);
      if (launch.flush_cache) flush_host_cache();
      const auto start = Clock::now();
      (*function_)(pointers);
      spans[i] = Clock::now() - start;
      own_times[i] = own_time;
      if (getpid() != process) _exit(0);  // the variant forked, and both halves came back
    }
    leave_variants_modes();
    Timing timing{.times = {spans.begin(), spans.end()},
                  .first_is_cold = !std::exchange(has_run_, true)};
    for (std::uint32_t i = 0; i < count; ++i) {
      if (std::isfinite(own_times[i]) && own_times[i] > 0)
        timing.times[i] = Milliseconds(own_times[i]);
    }
    return timing;
  }

 private:
  // A variant may flush tiny numbers to zero, or trap. That holds for its runs, not for its checks.
  void leave_variants_modes() {
    std::fegetenv(&variants_modes_);
    std::fesetenv(FE_DFL_ENV);
  }

  std::fenv_t variants_modes_{};

  std::optional<HostFunction> function_;
  bool has_run_ = false;
};

}  // namespace

std::unique_ptr<Device> open_host() { return std::make_unique<HostDevice>(); }

}  // namespace trimtab::core
