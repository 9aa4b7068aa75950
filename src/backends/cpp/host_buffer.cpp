#include "backends/cpp/host_buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/text.hpp"
#include "measure/guards.hpp"

namespace trimtab::core {
namespace {

constexpr std::size_t band_size = std::size_t{64} << 10;  // also the largest size of a page
constexpr std::size_t moat_size = std::size_t{64} << 20;
// Buffers that all began on a page would fight for the same cache sets.
constexpr std::size_t stagger = 256;

template <class Element>
bool is_close(Element got, Element want, const BufferPlan& plan) {
  if constexpr (std::is_floating_point_v<Element>) {
    const double gap = std::abs(static_cast<double>(got) - want);
    return got == want || (std::isfinite(gap) && gap <= plan.atol + (plan.rtol * std::abs(want)));
  } else {
    return got == want;
  }
}

// Most blocks are the same to the bit, and memcmp passes over those much faster.
template <class Element, class Accept>
void count_bad(std::span<const std::byte> got, std::span<const std::byte> want,
               Inspection& inspection, const Accept& accept) {
  constexpr std::size_t block = 4096;
  for (std::size_t start = 0; start < want.size(); start += block) {
    const std::size_t end = std::min(start + block, want.size());
    if (std::memcmp(&got[start], &want[start], end - start) == 0) continue;
    for (std::size_t at = start; at < end; at += sizeof(Element)) {
      Element ours;
      Element theirs;
      std::memcpy(&ours, &got[at], sizeof ours);
      std::memcpy(&theirs, &want[at], sizeof theirs);
      if (!accept(ours, theirs) && inspection.bad_count++ == 0) {
        inspection.first_bad = at / sizeof(Element);
      }
    }
  }
}

}  // namespace

HostBuffer::HostBuffer(BufferData data, std::size_t position)
    : data_(std::move(data)),
      guard_(std::bit_cast<std::array<std::byte, 4>>(guard_word(position))) {
  const std::size_t size = data_.plan.bytes();
  const std::size_t lead = band_size + (position * stagger % 4096);
  const std::size_t usable = ((lead + size) / band_size + 2) * band_size;
  const std::size_t whole = usable + (2 * moat_size);
  void* start = mmap(nullptr, whole, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start != MAP_FAILED) mapping_ = Mapping(static_cast<std::byte*>(start), Unmap{whole});
  if (!mapping_ ||
      mmap(mapping_.get() + moat_size, usable, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0) == MAP_FAILED) {
    throw VariantFailed(Outcome::launch_failed, format("cannot allocate {} for '{}': {}",
                                                       bytes_text(size), name(), errno_text()));
  }
  const std::span inside(mapping_.get() + moat_size, usable);
  before_ = inside.first(lead);
  bytes_ = inside.subspan(lead, size);
  after_ = inside.subspan(lead + size);
  for (const auto band : {before_, after_}) {
    for (std::byte& byte : band) byte = guard_byte(&byte);
  }
  if (data_.plan.access == Access::read) std::ranges::copy(data_.initial, bytes_.begin());
}

std::byte HostBuffer::guard_byte(const std::byte* address) const {
  return guard_[reinterpret_cast<std::uintptr_t>(address) % guard_.size()];
}

void HostBuffer::restore() {
  if (data_.plan.access == Access::read_write) std::ranges::copy(data_.initial, bytes_.begin());
}

void HostBuffer::poison() {
  if (data_.plan.access != Access::write) return;
  if (is_floating(data_.plan.type) || data_.expected.empty()) {
    std::memset(bytes_.data(), poison_byte, bytes_.size());
  } else {
    std::ranges::transform(data_.expected, bytes_.begin(), std::bit_not{});
  }
}

Inspection HostBuffer::inspect() const {
  Inspection inspection;
  for (const auto band : {before_, after_}) {
    const auto changed = std::ranges::find_if(
        band, [&](const std::byte& byte) { return byte != guard_byte(&byte); });
    if (changed != band.end()) inspection.stray_write = &*changed - bytes_.data();
  }
  visit_type(data_.plan.type, [&]<class Element>(Element) {
    if (data_.plan.access == Access::read) {
      using Bits = std::array<std::byte, sizeof(Element)>;
      count_bad<Bits>(bytes_, data_.initial, inspection, std::equal_to{});
    } else {
      count_bad<Element>(bytes_, data_.expected, inspection, [&](Element got, Element want) {
        return is_close(got, want, data_.plan);
      });
    }
  });
  return inspection;
}

std::optional<std::int64_t> HostBuffer::index_near(const void* address) const {
  const auto number = [](const void* pointer) { return reinterpret_cast<std::intptr_t>(pointer); };
  const auto inside = static_cast<std::size_t>(number(address) - number(mapping_.get()));
  if (inside >= mapping_.get_deleter().size) return std::nullopt;
  return (number(address) - number(bytes_.data())) /
         static_cast<std::int64_t>(size_of(data_.plan.type));
}

}  // namespace trimtab::core
