// A block's threads are fibers, and each runs until it must wait. Their order is shuffled at every
// barrier, and a warp gets as far ahead of the others as it can, so that a missing barrier shows.

#include "fibers.hpp"

#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "pipeline.hpp"

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

namespace cuda_on_cpu {
namespace {

struct Fiber {
  jmp_buf place;  // swapcontext would make a system call
  uint3 index;
  unsigned mask;  // this and the rest are for the meeting of its warp that it waits at
  Combine combine;
  int source;
  Word result;
};

struct Warp {
  unsigned alive, waiting;
  Word values[warpSize];
};

struct Block {
  int alive, at_barrier, barrier_line, votes;
  Tally tally;
};

Fiber fibers[most_threads];
Warp warps[most_threads / warpSize];
Block block;
int fiber_count = 0;
int warp_count = 0;
int running = 0;
int ready[most_threads];  // the last runs next
int ready_count = 0;
jmp_buf host;
const std::function<void()>* thread_body = nullptr;

void make_ready(int warp, unsigned lanes) {
  const unsigned bits = random_numbers()() >> 8;
  for (unsigned i = 0; i < warpSize; ++i) {
    const unsigned lane = (i * (bits | 1) + (bits >> 5)) % warpSize;
    if (lanes >> lane & 1) ready[ready_count++] = warp * warpSize + lane;
  }
}

void release_block() {
  block.tally = {block.votes, block.alive};
  block.at_barrier = block.votes = 0;
  int order[most_threads / warpSize];
  std::iota(order, order + warp_count, 0);
  std::shuffle(order, order + warp_count, random_numbers());
  for (int i = 0; i < warp_count; ++i) make_ready(order[i], warps[order[i]].alive);
}

// Ends the meeting that a thread waits at, if all have come. One that has exited need not.
void release_warp_of(int thread) {
  Warp& warp = warps[thread / warpSize];
  Fiber* lanes = fibers + thread / warpSize * warpSize;
  const Fiber& own = fibers[thread];
  const unsigned present = own.mask & warp.alive;
  if (present & ~warp.waiting) return;
  for (int i = 0; i < warpSize; ++i) {
    if (!(present >> i & 1)) continue;
    if (lanes[i].mask != own.mask || lanes[i].combine != own.combine) return;
    if (own.combine) lanes[i].result = own.combine(warp.values, present, lanes[i].source);
  }
  warp.waiting &= ~present;
  make_ready(thread / warpSize, present);
}

[[noreturn]] void resume_next() {
  if (block.alive == 0) _longjmp(host, 1);
  if (block.at_barrier == block.alive) release_block();
  if (ready_count == 0) {
    fault(
        cudaErrorLaunchFailure,
        "a barrier can never complete: lanes wait for others of their warp, which wait elsewhere");
  }
  running = ready[--ready_count];
  threadIdx = fibers[running].index;
  _longjmp(fibers[running].place, 1);
}

[[gnu::noinline]] void suspend() {
  if (_setjmp(fibers[running].place) == 0) resume_next();
}

void exit_thread() {
  land_all_copies();
  --block.alive;
  Warp& warp = warps[running / warpSize];
  warp.alive &= ~(1U << lane());
  for (int i = 0; i < warpSize && warp.waiting != 0; ++i) {
    if (warp.waiting >> i & 1) release_warp_of(running - lane() + i);
  }
}

void fiber_main() {
  if (_setjmp(fibers[fiber_count].place) == 0) _longjmp(host, 1);
  while (true) {
    (*thread_body)();
    exit_thread();
    suspend();
  }
}

[[gnu::noinline]] void add_fiber() {
  constexpr size_t stack_size = 512 << 10;
  void* stack = mmap(nullptr, stack_size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  mprotect(stack, getpagesize(), PROT_NONE);
  ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = stack;
  // Staggered, or all the stacks' tops would fall in one set of the cache.
  context.uc_stack.ss_size = stack_size - fiber_count * 320 % 65536;
  makecontext(&context, fiber_main, 0);
  if (_setjmp(host) == 0) setcontext(&context);
  ++fiber_count;
}

[[gnu::noinline]] void run_block(int threads) {
  block = {threads, threads, 0, 0, {}};
  for (int warp = 0; warp < warp_count; ++warp) {
    warps[warp].alive = ~0U >> std::max(0, (warp + 1) * warpSize - threads);
    warps[warp].waiting = 0;
  }
  if (_setjmp(host) == 0) resume_next();
}

}  // namespace

int thread_number() { return running; }
int lane() { return running % warpSize; }
bool is_in_kernel() { return thread_body != nullptr; }

void fault(cudaError_t error, const std::string& reason) {
  lasting_error = fail(error, reason + ", in thread " + std::to_string(running) + " of block " +
                                  std::to_string(blockIdx.x) + "," + std::to_string(blockIdx.y) +
                                  "," + std::to_string(blockIdx.z));
  _longjmp(host, 1);
}

Tally meet_block(int line, bool vote) {
  if (block.at_barrier++ > 0 && line != block.barrier_line) {
    fault(cudaErrorLaunchFailure, "a barrier can never complete: threads wait at lines " +
                                      std::to_string(std::min(line, block.barrier_line)) + " and " +
                                      std::to_string(std::max(line, block.barrier_line)));
  }
  block.barrier_line = line;
  block.votes += vote;
  suspend();
  return block.tally;
}

Word meet_warp(unsigned mask, Combine combine, Word value, int source) {
  if (!(mask >> lane() & 1)) fault(cudaErrorLaunchFailure, "a lane is not in its own mask");
  Fiber& fiber = fibers[running];
  fiber.mask = mask;
  fiber.combine = combine;
  fiber.source = source;
  warps[running / warpSize].values[lane()] = value;
  warps[running / warpSize].waiting |= 1U << lane();
  release_warp_of(running);
  suspend();
  return fiber.result;
}

void run_grid(const Shape& shape, std::span<unsigned char> static_shared_memory,
              const std::function<void()>& thread) {
  blockDim = shape.block;
  gridDim = shape.grid;
  const int threads = blockDim.x * blockDim.y * blockDim.z;
  warp_count = (threads + warpSize - 1) / warpSize;
  while (fiber_count < threads) add_fiber();
  for (int i = 0; i < threads; ++i)
    fibers[i].index = {i % blockDim.x, i / blockDim.x % blockDim.y, i / blockDim.x / blockDim.y};

  thread_body = &thread;
  const Word blocks = Word{gridDim.x} * gridDim.y * gridDim.z;
  for (Word i = 0; i < blocks && lasting_error == cudaSuccess; ++i) {
    blockIdx = make_uint3(i % gridDim.x, i / gridDim.x % gridDim.y, i / gridDim.x / gridDim.y);
    std::ranges::fill(static_shared_memory, poison);
    std::memset(dynamic_shared_memory, poison, shape.shared_memory);
    run_block(threads);
  }
  thread_body = nullptr;
}

}  // namespace cuda_on_cpu
