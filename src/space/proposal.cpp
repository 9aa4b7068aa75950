#include "space/proposal.hpp"

#include <algorithm>

namespace trimtab::core::space {

Proposal::Proposal(std::size_t size) {
  for (std::size_t first = 0; first < size; first += bins_.back().size) {
    const std::size_t width = std::max<std::size_t>(1, std::min(first, (size - first) / 2));
    bins_.push_back({first, width, static_cast<double>(width) / static_cast<double>(size)});
  }
}

std::size_t Proposal::bin_of(std::size_t index) const {
  return std::ranges::upper_bound(bins_, index, {}, &Bin::first) - bins_.begin() - 1;
}

std::size_t Proposal::draw(Random& random) const {
  const Bin* bin = bins_.data();
  for (double rest = random.uniform(); bin != &bins_.back() && rest >= bin->share; ++bin) {
    rest -= bin->share;
  }
  return bin->first + random.below(bin->size);
}

double Proposal::chance(std::size_t index) const {
  const Bin& bin = bins_[bin_of(index)];
  return bin.share / static_cast<double>(bin.size);
}

void Proposal::learn(std::span<const Vote> votes) {
  for (Bin& bin : bins_) bin.share /= 2;
  for (const auto& [index, weight] : votes) bins_[bin_of(index)].share += weight / 2;
}

}  // namespace trimtab::core::space
