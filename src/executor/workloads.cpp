#include "executor/workloads.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "measure/evidence.hpp"
#include "os/machine.hpp"
#include "problem/contents.hpp"

namespace trimtab::core {
namespace {

const Buffer& buffer_of(const Argument& argument) { return std::get<Buffer>(argument.content); }

// Equal for two scopes in which the buffer has the same size and fill.
std::string contents_key(const Argument& argument, const Scope& scope) {
  std::string key = format("{} {}", argument.name, element_count(argument, scope));
  const auto add_names = [&](const Expression& expression) {
    for (const std::string& name : expression.names()) {
      if (const Value* value = scope.find(name)) key += format(" {}={}", name, to_text(*value));
    }
  };
  const Fill& fill = buffer_of(argument).fill;
  if (const auto* expression = std::get_if<Expression>(&fill)) add_names(*expression);
  if (const auto* random = std::get_if<RandomFill>(&fill)) {
    if (random->low) add_names(*random->low);
    if (random->high) add_names(*random->high);
  }
  return key;
}

}  // namespace

Workloads::Workloads(const Instance& instance, Capture capture)
    : instance_(instance),
      target_(std::get<KernelTarget>(instance.problem().target)),
      capture_(std::move(capture)) {
  for (const Argument& argument : target_.arguments) {
    if (std::holds_alternative<Buffer>(argument.content)) buffers_.push_back(&argument);
  }
}

Workload Workloads::outline(const Scope& scope) const {
  Workload workload;
  double needed = 0;
  for (const Argument* argument : buffers_) {
    const bool is_double = argument->type == ElementType::f64;
    const BufferPlan& plan = workload.buffers.emplace_back(
        BufferPlan{.name = argument->name,
                   .type = argument->type,
                   .count = element_count(*argument, scope),
                   .access = buffer_of(*argument).access,
                   .rtol = target_.rtol.value_or(is_double ? 1e-10 : 1e-4),
                   .atol = target_.atol.value_or(is_double ? 1e-12 : 1e-6)});
    workload.key += contents_key(*argument, scope) + "\n";

    const int copies = (plan.access != Access::write ? 1 : 0) +
                       (is_checked_output(*argument) ? 1 : 0) +
                       (target_.kernel.language != Language::cuda ? 1 : 0);
    needed += copies * static_cast<double>(plan.bytes());
    if (needed > static_cast<double>(memory_size())) {
      throw InputError(
          argument->where,
          format("'{}' has {}; the buffers and their copies pass this machine's {} of memory",
                 plan.name, bytes_text(plan.bytes()), bytes_text(memory_size())),
          "tune a smaller size");
    }
  }
  return workload;
}

Workload Workloads::inputs(const Scope& scope) {
  Workload workload = outline(scope);
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    BufferPlan& plan = workload.buffers[i];
    if (plan.access == Access::write) continue;
    const std::string key = "initial " + contents_key(*buffers_[i], scope);
    if (!memories_.contains(key)) {
      SharedMemory memory = SharedMemory::create(plan.bytes());
      fill_buffer(*buffers_[i], scope, instance_.problem().folder, memory.bytes());
      memories_.emplace(key, std::move(memory));
    }
    plan.initial = memories_.at(key).id();
  }
  return workload;
}

// Configurations with equal keys have the same right answer. Scratch space does not count, and
// nothing but the size does unless a reference kernel can say what the other inputs give.
std::string Workloads::answer_key(const Scope& scope, const Settings& resized) const {
  std::string key = to_text(instance_.constants(resized));
  if (!std::holds_alternative<ReferenceKernel>(target_.reference)) return key;
  for (const Argument* argument : buffers_) {
    const bool is_scratch =
        buffer_of(*argument).access != Access::read && !is_checked_output(*argument);
    if (!is_scratch) key += "\n" + contents_key(*argument, scope);
  }
  return key;
}

void Workloads::add_expected(Workload& workload, const Point& point, const Settings& resized) {
  if (std::holds_alternative<Verifier>(target_.reference)) return;
  const std::string answer = answer_key(instance_.scope(point, resized), resized);
  const auto key_of = [&](std::size_t i) { return format("expected {} {}", i, answer); };
  std::map<std::size_t, SharedMemory> fresh;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    BufferPlan& plan = workload.buffers[i];
    if (!is_checked_output(*buffers_[i])) continue;
    const auto held = memories_.find(key_of(i));
    plan.expected = held != memories_.end()
                        ? held->second.id()
                        : fresh.emplace(i, SharedMemory::create(plan.bytes())).first->second.id();
  }
  workload.key += answer;
  if (fresh.empty()) return;

  if (const auto* expected = std::get_if<ExpectedFiles>(&target_.reference)) {
    for (const auto& [argument, file] : expected->files) {
      const std::size_t i =
          std::ranges::find(buffers_, &target_.arguments[argument]) - buffers_.begin();
      read_array_file(file, instance_.problem().folder, buffers_[i]->type, fresh.at(i).bytes());
      BufferPlan plan = workload.buffers[i];
      plan.access = Access::read;  // for a message with no advice about unwritten outputs
      if (const auto nan = nan_text(plan, fresh.at(i).bytes())) {
        throw InputError(file.where, format("in '{}', {}", file.path.string(), *nan),
                         "write the file again");
      }
    }
  } else {
    const Scope defaults = instance_.scope(instance_.default_point(), resized);
    const bool as_default = answer_key(defaults, resized) == answer;
    Workload captured = as_default ? inputs(defaults) : workload;
    for (const auto& [i, memory] : fresh) captured.buffers[i].expected = memory.id();
    captured.key += format(" into {}", fresh.begin()->second.id());
    capture_(as_default ? instance_.default_point() : point, resized, captured);
  }
  for (auto& [i, memory] : fresh) memories_.emplace(key_of(i), std::move(memory));
}

void Workloads::make_room(const Workload& workload) {
  constexpr std::size_t most_held = 256;
  if (std::exchange(latest_, workload.key) == workload.key) return;
  std::uint64_t bytes = 0;
  for (const auto& [key, memory] : memories_) bytes += memory.bytes().size();
  if (bytes > memory_size() / 4 || memories_.size() > most_held) memories_.clear();
}

}  // namespace trimtab::core
