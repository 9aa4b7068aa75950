#include <algorithm>

// On the host, a texture and constant memory are plain buffers, and a float4 is four floats.
void blur(float* out, const float* image, const float* weights, int width, int height) {
  for (int i = 0; i < 4 * width * height; ++i) {
    out[i] = 0;
    for (int tap = 0; tap < 25; ++tap) {
      const int x = std::clamp(i / 4 % width + tap % 5 - 2, 0, width - 1);
      const int y = std::clamp(i / 4 / width + tap / 5 - 2, 0, height - 1);
      out[i] += weights[tap] * image[4 * (y * width + x) + i % 4];
    }
  }
}
