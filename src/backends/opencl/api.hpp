#pragma once

// The part of OpenCL 1.2 that we use. It is a stable binary interface, declared here so that the
// build needs no OpenCL headers.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace trimtab::core::opencl {

struct Context;
struct Device;
struct Event;
struct Kernel;
struct Memory;
struct Platform;
struct Program;
struct Queue;
using Status = std::int32_t;
using Count = std::uint32_t;
using Flags = std::uint64_t;

// NOLINTNEXTLINE(performance-enum-size): the size is OpenCL's
enum class Query : std::uint32_t {
  platform_name = 0x0902,
  device_type = 0x1000,
  compute_units = 0x1002,
  max_group_size = 0x1004,
  max_group_sides = 0x1005,
  cache_size = 0x101e,
  local_memory = 0x1023,
  device_name = 0x102b,
  driver_version = 0x102d,
  device_uuid = 0x106a,
  binary_sizes = 0x1165,
  binaries = 0x1166,
  kernel_names = 0x1168,
  build_log = 0x1183,
  argument_count = 0x1191,
  argument_type = 0x1198,
  kernel_group_size = 0x11b0,
  kernel_local_memory = 0x11b2,
  started = 0x1282,
  ended = 0x1283,
};

template <class... Objects>
using Asking = Status (*)(Objects*..., Query, std::size_t, void*, std::size_t*);

struct Api {
  Api();

  Status (*get_platforms)(Count, Platform**, Count*) = nullptr;
  Status (*get_devices)(Platform*, Flags, Count, Device**, Count*) = nullptr;
  Asking<Platform> platform_info = nullptr;
  Asking<Device> device_info = nullptr;
  Asking<Program> program_info = nullptr;
  Asking<Program, Device> build_info = nullptr;
  Asking<Kernel> kernel_info = nullptr;
  Asking<Kernel, Device> group_info = nullptr;
  Asking<Event> profiling_info = nullptr;

  Status (*argument_info)(Kernel*, Count, Query, std::size_t, void*, std::size_t*) = nullptr;

  Context* (*create_context)(const std::intptr_t*, Count, Device* const*, void*, void*,
                             Status*) = nullptr;
  Queue* (*create_queue)(Context*, Device*, Flags, Status*) = nullptr;
  Program* (*program_from_source)(Context*, Count, const char**, const std::size_t*,
                                  Status*) = nullptr;
  Program* (*program_from_binary)(Context*, Count, Device* const*, const std::size_t*, const char**,
                                  Status*, Status*) = nullptr;
  Status (*build_program)(Program*, Count, Device* const*, const char*, void*, void*) = nullptr;
  Kernel* (*create_kernel)(Program*, const char*, Status*) = nullptr;
  Status (*set_argument)(Kernel*, Count, std::size_t, const void*) = nullptr;
  Memory* (*create_buffer)(Context*, Flags, std::size_t, void*, Status*) = nullptr;
  Memory* (*create_part)(Memory*, Flags, Count, const void*, Status*) = nullptr;

  Status (*launch)(Queue*, Kernel*, Count, const std::size_t*, const std::size_t*,
                   const std::size_t*, Count, Event**, Event**) = nullptr;
  Status (*read)(Queue*, Memory*, Count, std::size_t, std::size_t, void*, Count, Event**,
                 Event**) = nullptr;
  Status (*write)(Queue*, Memory*, Count, std::size_t, std::size_t, const void*, Count, Event**,
                  Event**) = nullptr;
  Status (*fill)(Queue*, Memory*, const void*, std::size_t, std::size_t, std::size_t, Count,
                 Event**, Event**) = nullptr;
  Status (*finish)(Queue*) = nullptr;

  Status (*release_event)(Event*) = nullptr;
  Status (*release_kernel)(Kernel*) = nullptr;
  Status (*release_memory)(Memory*) = nullptr;
  Status (*release_program)(Program*) = nullptr;
};

// Loaded at the first call. Throws InputError where there is no OpenCL.
[[nodiscard]] const Api& api();

// "CL_INVALID_WORK_GROUP_SIZE".
[[nodiscard]] std::string status_text(Status status);
// Throws VariantFailed.
void check(Status status, std::string_view call);

// Calls a function that gives an object, and its status through its last argument.
template <class Function, class... Arguments>
[[nodiscard]] auto* make(std::string_view call, Function function, Arguments... arguments) {
  Status status = 0;
  auto* object = function(arguments..., &status);
  check(status, call);
  return object;
}

template <class Answer, class Function, class... Objects>
[[nodiscard]] Answer ask(Function function, Query query, Objects*... objects) {
  Answer answer{};
  std::size_t size = sizeof answer;
  void* place = &answer;
  if constexpr (std::is_same_v<Answer, std::string>) {
    check(function(objects..., query, 0, nullptr, &size), "an OpenCL query");
    answer.resize(size);
    place = answer.data();
  }
  check(function(objects..., query, size, place, nullptr), "an OpenCL query");
  if constexpr (std::is_same_v<Answer, std::string>) std::erase(answer, '\0');
  return answer;
}

struct Release {
  void operator()(Event* event) const noexcept { api().release_event(event); }
  void operator()(Kernel* kernel) const noexcept { api().release_kernel(kernel); }
  void operator()(Memory* memory) const noexcept { api().release_memory(memory); }
  void operator()(Program* program) const noexcept { api().release_program(program); }
};
template <class Resource>
using Owned = std::unique_ptr<Resource, Release>;

}  // namespace trimtab::core::opencl
