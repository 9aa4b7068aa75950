constexpr bool use_shuffles = true;  // in the reduction

#include "../common/parts_sum.cuh"
#include "../scan/scan.cu"

static void enqueue_scan(Part& part, float* y, const float* x, int n, float initial, int blocks) {
  if (n == 0) return;
  const int scanning_blocks = single_pass ? (n - 1) / scan_tile + 1 : blocks;
  // There is room for the smallest tile, so that all variants share the memory.
  constexpr int smallest_tile = 32;
  ScanState* states = part.scratch<ScanState>("states", 2 + std::max(n / smallest_tile, blocks));
  prepare_scan<<<blocks, block_size, 0, part.stream>>>(states, x, n);
  scan<<<scanning_blocks, block_size, 0, part.stream>>>(y, x, states, n, initial);
}

// `y` gets the inclusive prefix sums of x: once if the work is split, and otherwise from every
// part, one copy after another.
void scan_multi(float* y, const float* x, int n, int gpus, bool split,
                int blocks_per_multiprocessor) {
  Parts::run(gpus, [&](Parts& parts) {
    std::vector<const float*> inputs(gpus);
    std::vector<const float*> totals(gpus);  // of the parts that another continues from
    parts.for_each([&](Part& part) {
      const Share share = part.share_of(n, gpus, split);
      inputs[part.index] = part.resident(x, n, share.first, share.count);
      if (!split || part.index == gpus - 1) return;
      // A single pass has only one block a multiprocessor, which is too few to sum with.
      const int blocks = std::max(blocks_per_multiprocessor, 4) * part.multiprocessors;
      totals[part.index] = enqueue_sum(part, inputs[part.index], share.count, blocks);
    });
    float offset = 0;
    parts.for_each([&](Part& part) {
      const Share share = part.share_of(n, gpus, split);
      const float total = totals[part.index] ? part.read(totals[part.index]) : 0;
      float* own = part.index == 0 ? y : part.scratch("prefix sums", share.count);
      enqueue_scan(part, own, inputs[part.index], share.count, offset,
                   blocks_per_multiprocessor * part.multiprocessors);
      offset += total;
      const std::size_t place = split ? share.first : std::size_t{1} * n * part.index;
      parts.gather(y + place, part, own, share.count);
    });
  });
}
