#include <algorithm>
#include <cstdint>

void dedispersion_reference(std::uint32_t* out, const std::uint8_t* signal,
                            const std::uint16_t* shifts, int measures, int samples, int channels,
                            int pitch) {
#pragma omp parallel for
  for (int measure = 0; measure < measures; ++measure) {
    std::uint32_t* sums = out + std::int64_t{measure} * samples;
    std::fill_n(sums, samples, 0);
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      const std::int64_t delay = std::int64_t{measure} * shifts[channel] / 65536;
      const std::uint8_t* delayed = signal + channel * pitch + delay;
      for (int sample = 0; sample < samples; ++sample) sums[sample] += delayed[sample];
    }
  }
}
