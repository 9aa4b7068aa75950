#include "../common/parts_sum.cuh"

// `sums` gets the sum of x: once if the work is split, and otherwise from every part.
void reduction_multi(float* sums, const float* x, int n, int gpus, bool split,
                     int blocks_per_multiprocessor) {
  Parts::run(gpus, [&](Parts& parts) {
    const bool combines = split && gpus > 1;
    float* gathered = combines ? parts[0].scratch("sums of parts", gpus) : sums;
    parts.for_each([&](Part& part) {
      const Share share = part.share_of(n, gpus, split);
      const float* own = part.resident(x, n, share.first, share.count);
      const int blocks = blocks_per_multiprocessor * part.multiprocessors;
      parts.gather(gathered + part.index, part, enqueue_sum(part, own, share.count, blocks), 1);
    });
    if (!combines) return;
    parts[0].select();
    reduce<<<1, block_size, 0, parts[0].stream>>>(sums, gathered, gpus);
  });
}
