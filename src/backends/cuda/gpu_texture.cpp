#include "backends/cuda/gpu_texture.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace trimtab::core::cuda {
namespace {

int format_of(ElementType type) {
  using enum ElementType;
  static const std::map<ElementType, int> formats = {{u8, 0x01},  {u16, 0x02}, {u32, 0x03},
                                                     {i8, 0x08},  {i16, 0x09}, {i32, 0x0a},
                                                     {f16, 0x10}, {f32, 0x20}};
  return formats.at(type);
}

Owned<Array> make_array(const BufferData& data) {
  const BufferPlan& plan = data.plan;
  ArrayShape shape{.format = format_of(plan.type), .channels = plan.lanes};
  std::ranges::copy(plan.texture->shape, shape.sides.begin());
  Array* array = nullptr;
  driver().check(driver().array_create(&array, &shape),
                 format("making the texture '{}'", plan.name));
  Owned<Array> owner(array);

  const std::size_t row = shape.sides[0] * plan.lanes * size_of(plan.type);
  const std::size_t rows = std::max<std::size_t>(shape.sides[1], 1);
  const Copy3d copy{
      .from = {.memory_type = 1, .host = data.initial.data(), .pitch = row, .height = rows},
      .to = {.memory_type = 3, .array = array},
      .extent = {row, rows, std::max<std::size_t>(shape.sides[2], 1)}};
  driver().check(driver().copy_3d(&copy), "cuMemcpy3D");
  return owner;
}

}  // namespace

GpuTexture::GpuTexture(const BufferData& data, Address start) {
  const BufferPlan& plan = data.plan;
  TextureResource resource{.type = 2,
                           .handle = start,
                           .format = format_of(plan.type),
                           .channels = plan.lanes,
                           .size = plan.bytes()};
  if (!plan.texture->shape.empty()) {
    array_ = make_array(data);
    resource = {.handle = reinterpret_cast<std::uintptr_t>(array_.get())};
  }
  const auto [address, interpolate, normalized] = plan.texture->sampling;
  // Only floats can be interpolated, so integers are then read as fractions of their range.
  TextureReading reading{
      .filter_mode = interpolate ? 1 : 0,
      .flags = (interpolate || is_floating(plan.type) ? 0U : 1U) | (normalized ? 2U : 0U)};
  reading.address_modes.fill(static_cast<int>(address));
  driver().check(driver().texture_create(&handle_, &resource, &reading, nullptr),
                 format("making the texture '{}'", plan.name));
}

}  // namespace trimtab::core::cuda
