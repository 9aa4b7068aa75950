#include "executor/kernel_executor.hpp"

#include <algorithm>

#include "backends/cpp/host_device.hpp"
#include "base/text.hpp"
#include "executor/backends.hpp"
#include "executor/ingredients.hpp"
#include "os/machine.hpp"
#include "problem/contents.hpp"

namespace trimtab::core {
namespace {

// How many variants are ordered for each compiler. On the host, a batch is built and then measured,
// and compilers idle at the end of each. On a GPU, the queue must last while the device starts.
constexpr std::size_t batch_per_job = 4;
constexpr std::size_t queue_per_job = 16;

const Kernel& kernel_of(const Problem& problem) {
  return std::get<KernelTarget>(problem.target).kernel;
}

const Kernel* reference_function(const Reference& reference) {
  if (const auto* kernel = std::get_if<ReferenceKernel>(&reference)) return &kernel->kernel;
  if (const auto* verifier = std::get_if<Verifier>(&reference)) return &verifier->function;
  return nullptr;
}

DeviceInfo find_device(DeviceWorker& worker, const Problem& problem, const Kernel& kernel,
                       const Settings& overrides) {
  try {
    return worker.info();
  } catch (const InputError& error) {
    // Faults in the file come first, since those can be mended on a machine with no GPU.
    (void)Instance(problem, describe_host().limits, overrides);
    throw error.where().file.empty() ? InputError(kernel.source.where, error.cause(), error.fix())
                                     : error;
  }
}

// An expression that fails for one configuration costs only that one.
Failure as_failure(const InputError& error) { return {Outcome::launch_failed, error.cause()}; }

bool is_poisoned_integer(const BufferPlan& plan) {
  return plan.access == Access::write && plan.expected != no_memory && !is_floating(plan.type);
}

std::string size_text(const Instance& instance, const Settings& resized) {
  return resized.empty() ? "" : format(" at {}", to_text(instance.constants(resized)));
}

}  // namespace

KernelExecutor::KernelExecutor(Problem problem, const ExecutorOptions& options,
                               const StopFlag& stop)
    : backend_(backend_for(kernel_of(problem).language)),
      timeout_(options.timeout),
      pool_(options.jobs > 0 ? options.jobs : core_count(), options.compile_limit(), stop),
      worker_(kernel_of(problem).language, problem.folder, options.device, stop),
      info_(find_device(worker_, problem, kernel_of(problem), options.overrides)),
      instance_(std::move(problem), info_.limits, options.overrides),
      target_(std::get<KernelTarget>(instance_.problem().target)),
      workloads_(instance_, std::bind_front(&KernelExecutor::capture, this)) {
  const Path& folder = instance_.problem().folder;
  Compilers compilers(folder, stop);
  recipe_.emplace(instance_, target_.kernel, false, info_.architecture, compilers);
  if (const Kernel* function = reference_function(target_.reference)) {
    DeviceInfo info = info_;
    if (&backend_for(function->language) != &backend_) {
      other_worker_.emplace(function->language, folder, "", stop);
      info = find_device(*other_worker_, instance_.problem(), *function, options.overrides);
    }
    reference_.emplace(instance_, *function, std::holds_alternative<Verifier>(target_.reference),
                       info.architecture, compilers);
  }
  check_inputs();
}

// Whatever fails for the default configuration, other than the variant itself, is bad input.
void KernelExecutor::check_inputs() {
  std::vector<Settings> sizes = instance_.problem().check_sizes;
  const auto* expected = std::get_if<ExpectedFiles>(&target_.reference);
  if (expected != nullptr && !sizes.empty()) {
    throw InputError(sizes.front().front().where, "a file holds the answer for only one size",
                     "use a reference kernel or a verifier, or remove check_sizes");
  }
  sizes.emplace_back();
  for (const Settings& resized : sizes) {
    const Scope scope = instance_.scope(instance_.default_point(), resized);
    if (resized.empty()) (void)recipe_->launch(scope, recipe_->order(scope));
    if (reference_) (void)reference_->launch(scope, reference_->order(scope));
    workloads_.make_room(workloads_.outline(scope));
    (void)workloads_.inputs(scope);
  }
  if (expected != nullptr) {
    Workload workload = workloads_.inputs(instance_.scope(instance_.default_point()));
    workloads_.add_expected(workload, instance_.default_point(), {});
  }
}

Ingredients KernelExecutor::ingredients() const {
  Ingredients ingredients;
  add_target_ingredients(ingredients, instance_, info_);
  recipe_->add_ingredients(ingredients, "the kernel's ");
  if (reference_) {
    const bool verifies = std::holds_alternative<Verifier>(target_.reference);
    reference_->add_ingredients(ingredients, verifies ? "the verifier's " : "the reference's ");
    if (!verifies) reference_->add_default_ingredient(ingredients);
  }
  return ingredients;
}

NamedValues KernelExecutor::tools() const {
  NamedValues tools;
  recipe_->add_tools(tools);
  if (!info_.driver.empty()) tools.push_back({"driver", info_.driver});
  return tools;
}

std::vector<std::string> KernelExecutor::warnings() const {
  return recipe_->idle_parameter_warnings();
}

std::size_t KernelExecutor::vacancies(bool just_in_time) const {
  const std::size_t jobs = pool_.jobs();
  if (backend_.runs_on_host)
    return submitted_.empty() ? (just_in_time ? 1 : batch_per_job) * jobs : 0;
  // One more than there are compilers, for the one that is on the device.
  return (just_in_time ? jobs + 1 : queue_per_job * jobs) - submitted_.size();
}

void KernelExecutor::submit(Point point) {
  order_essentials();
  tickets_.push_back(plan(*recipe_, instance_.scope(point), false).ticket);
  submitted_.push_back(std::move(point));
}

// What every measurement needs is built first, and side by side.
void KernelExecutor::order_essentials() {
  if (std::exchange(ordered_essentials_, true)) return;
  const Scope scope = instance_.scope(instance_.default_point());
  if (!backend_.runs_on_host) pool_.order(recipe_->support_order());
  pool_.order((reference_ ? reference_ : recipe_)->order(scope));
}

std::optional<Point> KernelExecutor::take_ready(Clock::time_point deadline) {
  if (submitted_.empty()) return std::nullopt;
  if (backend_.runs_on_host && !pool_.wait_until_idle(deadline)) return std::nullopt;
  const auto position = pool_.wait_for_any(tickets_, deadline);
  if (!position) return std::nullopt;
  const auto offset = static_cast<std::ptrdiff_t>(*position);
  Point point = std::move(submitted_[*position]);
  submitted_.erase(submitted_.begin() + offset);
  tickets_.erase(tickets_.begin() + offset);
  return point;
}

void KernelExecutor::cancel() {
  submitted_.clear();
  tickets_.clear();
  pool_.cancel();
}

KernelExecutor::Planned KernelExecutor::plan(const Recipe& recipe, const Scope& scope,
                                             bool urgent) {
  Planned planned;
  BuildOrder order;
  try {
    order = recipe.order(scope);
    planned.launch = recipe.launch(scope, order);
    planned.failure = backend_for(recipe.kernel().language)
                          .refuse(planned.launch, worker_for(recipe).info().limits);
  } catch (const InputError& error) {
    planned.failure = as_failure(error);
  }
  if (!planned.failure) planned.ticket = pool_.order(std::move(order), urgent);
  return planned;
}

std::optional<Failure> KernelExecutor::await_binary(Planned& planned) {
  if (planned.failure) return planned.failure;
  const Built& built = pool_.wait(planned.ticket);
  planned.launch.binary = built.binary;
  return built.failure;
}

std::string KernelExecutor::support_for(const Recipe& recipe) {
  if (backend_for(recipe.kernel().language).runs_on_host) return {};
  const BuildPool::Ticket ticket = pool_.order(recipe.support_order(), true);
  const Built& built = pool_.wait(ticket);
  if (!built.failure) return built.binary;
  throw InputError({}, "cannot compile for this device:\n" + built.failure->message,
                   "use a version of the compiler that knows the device");
}

DeviceWorker& KernelExecutor::worker_for(const Recipe& recipe) {
  return &backend_for(recipe.kernel().language) == &backend_ ? worker_ : *other_worker_;
}

void KernelExecutor::capture(const Point& point, const Settings& resized,
                             const Workload& workload) {
  const Recipe& recipe = reference_ ? *reference_ : *recipe_;
  Planned planned = plan(recipe, instance_.scope(point, resized), true);
  std::optional<Failure> failure = await_binary(planned);
  if (!failure) {
    RunRequest request{.workload = workload, .launch = std::move(planned.launch), .capture = true};
    request.workload.support = support_for(recipe);
    const Seconds limit = reference_ ? patient(timeout_) : timeout_;
    failure = worker_for(recipe).run(request, limit).failure;
    // An integer that was never written looks like any other, until the poison is changed.
    if (!failure && std::ranges::any_of(workload.buffers, is_poisoned_integer)) {
      request.capture = false;
      failure = worker_for(recipe).run(request, limit).failure;
    }
    worker_for(recipe).finish_variant();
  }
  if (!failure) return;
  const std::string evidence = format("{} ({}):\n{}", size_text(instance_, resized),
                                      to_string(failure->outcome), failure->message);
  if (reference_) {
    throw InputError(recipe.kernel().source.where, "the reference failed" + evidence,
                     failure->limit > Seconds(0) ? "mend it, or raise --timeout" : "mend it");
  }
  throw InputError(
      recipe.kernel().source.where,
      format("there is no reference, and the default configuration ({}) failed{}",
             to_text(configuration_at(instance_.space().parameters(), point)), evidence),
      "add a [reference], or name a configuration that works in [defaults]");
}

std::optional<Launch> KernelExecutor::verifier_for(const Scope& scope) {
  if (!std::holds_alternative<Verifier>(target_.reference)) return std::nullopt;
  Planned planned = plan(*reference_, scope, true);
  if (const auto failure = await_binary(planned)) {
    throw InputError(reference_->kernel().source.where,
                     "the verifier cannot be built:\n" + failure->message, "mend it");
  }
  return std::move(planned.launch);
}

Trial KernelExecutor::measure(const Point& point, const SamplingRule& rule,
                              const Settings& resized) {
  order_essentials();
  if (!std::exchange(checked_references_, true)) {
    // A reference that fails is better found now than after the search, and before any trial.
    std::vector<Settings> sizes = instance_.problem().check_sizes;
    sizes.emplace_back();
    for (const Settings& size : sizes) {
      const Scope scope = instance_.scope(instance_.default_point(), size);
      workloads_.make_room(workloads_.outline(scope));
      Workload workload = workloads_.inputs(scope);
      workloads_.add_expected(workload, instance_.default_point(), size);
      (void)verifier_for(scope);
    }
  }

  const Scope scope = instance_.scope(point, resized);
  Planned planned = plan(*recipe_, scope, true);
  if (auto failure = await_binary(planned)) return {.point = point, .failure = std::move(failure)};
  RunRequest request{.launch = std::move(planned.launch)};
  try {
    workloads_.make_room(workloads_.outline(scope));
    request.workload = workloads_.inputs(scope);
  } catch (const InputError& error) {
    return {.point = point, .failure = as_failure(error)};
  }
  workloads_.add_expected(request.workload, point, resized);
  request.workload.support = support_for(*recipe_);
  request.verifier = verifier_for(scope);

  Trial trial =
      take_samples(point, rule, backend_.pace, [&](std::uint32_t count, Milliseconds usual) {
        request.count = count;
        Reading reading = worker_.run(request, timeout_, usual);
        request.verifier.reset();  // it may be slow, so it judges only the first run
        return reading;
      });
  worker_.finish_variant();
  return trial;
}

}  // namespace trimtab::core
