#include <sys/socket.h>

#include <algorithm>
#include <csignal>

#include "backends/kokkos/runner.hpp"
#include "base/text.hpp"
#include "measure/host.hpp"
#include "measure/host_buffer.hpp"
#include "measure/host_function.hpp"

namespace trimtab::core::kokkos {
namespace {

class Runner {
 public:
  Runner(const Launch& launch, const std::vector<HostBuffer>& buffers) : program_(launch.binary) {
    Command command{.words = {program_.path, std::to_string(host_moat_size)},
                    .shares_output = true};
    const auto add = [&](const std::string& file, std::size_t size, std::size_t offset) {
      command.words.insert(command.words.end(),
                           {file, std::to_string(size), std::to_string(offset)});
    };
    for (const Step& step : launch.steps) {
      for (const Operand& operand : step.operands) {
        if (operand.buffer) {
          const HostBuffer& buffer = buffers[*operand.buffer];
          add(buffer.path(), buffer.whole().size(), buffer.lead());
        } else {
          add(scalars_.emplace_back(operand.bytes).path, operand.bytes.size(), 0);
        }
      }
    }
    Descriptor runners_end;
    std::tie(channel_, runners_end) = make_channel();
    id_ = spawn(command, runners_end.get()).id;
    runners_end.close();
    (void)hear("while being loaded, the variant");
  }
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() {
    if (id_ == 0) return;
    kill(id_, SIGKILL);
    wait_for(id_);
  }

  Milliseconds run(bool sets_up_again) {
    send(channel_.get(), sets_up_again ? "s" : "r", 1, MSG_NOSIGNAL);
    return hear("the variant");
  }

 private:
  std::chrono::nanoseconds hear(std::string_view who) {
    std::int64_t took = 0;
    if (recv(channel_.get(), &took, sizeof took, MSG_WAITALL) == sizeof took)
      return std::chrono::nanoseconds(took);
    throw VariantFailed(Outcome::crashed,
                        format("{} {}", who, status_text(wait_for(std::exchange(id_, 0)))), true);
  }

  MemoryFile program_;
  std::vector<MemoryFile> scalars_;
  Descriptor channel_;
  pid_t id_ = 0;
};

class RunnerDevice final : public DeviceWithHostBuffers {
 public:
  void prepare(const std::vector<BufferData>& buffers, const std::string& /*support*/) override {
    runner_.reset();
    make_buffers(buffers, true);
  }

  void load(const Launch& launch) override {
    if (runner_) return;
    runner_.emplace(launch, buffers_);
    has_run_ = false;
  }

  Timing run(const Launch& launch, std::uint32_t count) override {
    Timing timing{.first_is_cold = !std::exchange(has_run_, true)};
    // Set-up may have copied such a buffer, and the copy must start from the fill too.
    const bool accumulates = std::ranges::any_of(buffers_, [](const HostBuffer& buffer) {
      return buffer.plan().access == Access::read_write;
    });
    for (std::uint32_t i = 0; i < count; ++i) {
      if (i > 0) std::ranges::for_each(buffers_, &HostBuffer::restore);
      if (launch.flush_cache) flush_host_cache();
      timing.times.push_back(runner_->run(accumulates));
    }
    return timing;
  }

 private:
  std::optional<Runner> runner_;
  bool has_run_ = false;
};

}  // namespace

std::unique_ptr<Device> open_runner_device() { return std::make_unique<RunnerDevice>(); }

}  // namespace trimtab::core::kokkos
