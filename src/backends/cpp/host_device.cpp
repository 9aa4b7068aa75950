#include "backends/cpp/host_device.hpp"

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <cstdio>

#include "backends/cpp/host_buffer.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "measure/host_function.hpp"
#include "os/machine.hpp"

namespace trimtab::core {
namespace {

// For the signal handler, which can be handed nothing.
const std::vector<HostBuffer>* watched_buffers = nullptr;

// Says where a bad access went, and returns, so that the access kills the process the second time.
// It does not allocate, since the variant may have died inside malloc.
void report_fault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  if (info->si_code <= 0) (void)raise(info->si_signo);  // sent, so it would not come again
  std::array<char, 256> line{};
  int length = std::snprintf(line.data(), line.size(), "bad access at address %p\n", info->si_addr);
  for (const HostBuffer& buffer : *watched_buffers) {
    if (const auto index = buffer.index_near(info->si_addr)) {
      length = std::snprintf(line.data(), line.size(), "bad access at %.100s[%lld]\n",
                             buffer.name().c_str(), static_cast<long long>(*index));
    }
  }
  if (info->si_code > 0)
    (void)write_all(STDERR_FILENO, {line.data(), static_cast<std::size_t>(length)});
}

void watch_for_faults(const std::vector<HostBuffer>& buffers) {
  watched_buffers = &buffers;
  struct sigaction action{};
  action.sa_sigaction = report_fault;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_RESETHAND);
  sigaction(SIGSEGV, &action, nullptr);
}

class HostDevice final : public Device {
 public:
  void prepare(const std::vector<BufferData>& buffers, const std::string& /*support*/) override {
    buffers_.clear();
    for (const BufferData& data : buffers) buffers_.emplace_back(data, buffers_.size());
    watch_for_faults(buffers_);
  }

  void load(const Launch& launch) override {
    if (function_) return;
    function_.emplace(launch.binary);
    leave_variants_modes();
  }

  void reset_outputs() override {
    for (HostBuffer& buffer : buffers_) {
      buffer.restore();
      buffer.poison();
    }
  }

  Timing run(const Launch& launch, std::uint32_t count) override {
    HostOperands operands(launch.operands, [&](const Operand& operand) -> void* {
      return buffers_[*operand.buffer].bytes().data();
    });
    std::vector<Clock::duration> spans(count);
    const pid_t process = getpid();
    std::fesetenv(&variants_modes_);
    for (std::uint32_t i = 0; i < count; ++i) {
      if (i > 0) std::ranges::for_each(buffers_, &HostBuffer::restore);
      const auto start = Clock::now();
      (*function_)(operands.pointers());
      spans[i] = Clock::now() - start;
      if (getpid() != process) _exit(0);  // the variant forked, and both halves came back
    }
    leave_variants_modes();
    return {.times = {spans.begin(), spans.end()}, .first_is_cold = !std::exchange(has_run_, true)};
  }

  std::vector<Inspection> inspect() override {
    std::vector<Inspection> inspections(buffers_.size());
    std::ranges::transform(buffers_, inspections.begin(), &HostBuffer::inspect);
    return inspections;
  }

  void download(std::size_t buffer, std::uint64_t offset, std::span<std::byte> bytes) override {
    std::ranges::copy(buffers_[buffer].bytes().subspan(offset, bytes.size()), bytes.begin());
  }

 private:
  // A variant may flush tiny numbers to zero, or trap. That holds for its runs, not for its checks.
  void leave_variants_modes() {
    std::fegetenv(&variants_modes_);
    std::fesetenv(FE_DFL_ENV);
  }

  std::fenv_t variants_modes_{};
  std::vector<HostBuffer> buffers_;
  std::optional<HostFunction> function_;
  bool has_run_ = false;
};

}  // namespace

DeviceInfo describe_host() {
  const std::string name = processor_name();
  return {.id = "cpu",
          .name = name,
          .architecture = digest(name + processor_features()),
          .limits = {.cores = static_cast<std::int64_t>(core_count())}};
}

std::unique_ptr<Device> open_host() { return std::make_unique<HostDevice>(); }

}  // namespace trimtab::core
