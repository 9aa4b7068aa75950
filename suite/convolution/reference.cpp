// The image is larger than the output by the filter's border.
void convolution_reference(float* out, const float* image, const float* weights, int width,
                           int height) {
  const int image_width = width + FILTER_SIZE - 1;
#pragma omp parallel for
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      double sum = 0;
      for (int j = 0; j < FILTER_SIZE; ++j) {
        for (int i = 0; i < FILTER_SIZE; ++i) {
          sum += double{weights[j * FILTER_SIZE + i]} * image[(y + j) * image_width + x + i];
        }
      }
      out[y * width + x] = static_cast<float>(sum);
    }
  }
}
