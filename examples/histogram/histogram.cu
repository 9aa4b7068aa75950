// Each block counts in `copies` tables of its own, so that fewer threads fight over a bin.
__global__ void histogram(unsigned* counts, const int* keys, int n, int bins) {
  extern __shared__ unsigned own[];
  for (int i = threadIdx.x; i < bins * copies; i += blockDim.x) own[i] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&own[keys[i] * copies + threadIdx.x % copies], 1);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) {
    unsigned sum = 0;
    for (int copy = 0; copy < copies; ++copy) sum += own[bin * copies + copy];
    atomicAdd(&counts[bin], sum);
  }
}

__global__ void count_plainly(unsigned* counts, const int* keys, int n, int /*bins*/) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&counts[keys[i]], 1);
}
