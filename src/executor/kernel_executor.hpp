#pragma once

#include <deque>

#include "executor/device_worker.hpp"
#include "executor/recipe.hpp"
#include "executor/workloads.hpp"

namespace trimtab::core {

// Builds variants in a pool of workers and measures them in another.
class KernelExecutor final : public Executor {
 public:
  KernelExecutor(Problem problem, const ExecutorOptions& options, const StopFlag& stop);

  [[nodiscard]] const Instance& instance() const override { return instance_; }
  [[nodiscard]] const DeviceInfo& device() const override { return info_; }
  [[nodiscard]] Ingredients ingredients() const override;
  [[nodiscard]] NamedValues tools() const override;
  [[nodiscard]] std::vector<std::string> warnings() const override;

  [[nodiscard]] std::size_t vacancies(bool just_in_time) const override;
  void submit(Point point) override;
  [[nodiscard]] std::optional<Point> take_ready(Clock::time_point deadline) override;
  void cancel() override;

  [[nodiscard]] Trial measure(const Point& point, const SamplingRule& rule,
                              const Settings& resized) override;

 private:
  // A launch that waits for its binary, or the reason that there will be none.
  struct Planned {
    Launch launch;
    BuildPool::Ticket ticket;
    std::optional<Failure> failure;
  };

  void check_inputs();
  void order_essentials();
  [[nodiscard]] Planned plan(const Recipe& recipe, const Scope& scope, bool urgent);
  [[nodiscard]] std::optional<Failure> await_binary(Planned& planned);
  [[nodiscard]] std::string support_for(const Recipe& recipe);
  [[nodiscard]] DeviceWorker& worker_for(const Recipe& recipe);
  void capture(const Point& point, const Settings& resized, const Workload& workload);
  [[nodiscard]] std::optional<Launch> verifier_for(const Scope& scope);

  const Backend& backend_;
  Seconds timeout_;
  BuildPool pool_;
  DeviceWorker worker_;
  DeviceInfo info_;
  Instance instance_;
  const KernelTarget& target_;
  std::optional<DeviceWorker> other_worker_;  // for a reference on another kind of device
  std::optional<Recipe> recipe_;
  std::optional<Recipe> reference_;  // or the verifier
  Workloads workloads_;

  bool ordered_essentials_ = false;
  bool checked_references_ = false;
  std::deque<Point> submitted_;
  std::deque<BuildPool::Ticket> tickets_;  // one for each of those
};

}  // namespace trimtab::core
