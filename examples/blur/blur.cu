constexpr int radius = 2;
constexpr int side = 2 * radius + 1;
__constant__ float weights[side * side];

// `rows` is a parameter, and is declared before this file as a constexpr value.
__global__ void blur(float4* out, cudaTextureObject_t image, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int top = (blockIdx.y * blockDim.y + threadIdx.y) * rows;
  float4 sums[rows] = {};
#pragma unroll
  for (int line = 0; line < rows + side - 1; ++line) {
#pragma unroll
    for (int dx = 0; dx < side; ++dx) {
      const float4 pixel = tex2D<float4>(image, x + dx - radius + 0.5f, top + line - radius + 0.5f);
#pragma unroll
      for (int row = 0; row < rows; ++row) {
        if (line < row || line >= row + side) continue;
        const float weight = weights[(line - row) * side + dx];
        sums[row].x += weight * pixel.x;
        sums[row].y += weight * pixel.y;
        sums[row].z += weight * pixel.z;
        sums[row].w += weight * pixel.w;
      }
    }
  }
#pragma unroll
  for (int row = 0; row < rows; ++row) {
    if (x < width && top + row < height) out[(top + row) * width + x] = sums[row];
  }
}
