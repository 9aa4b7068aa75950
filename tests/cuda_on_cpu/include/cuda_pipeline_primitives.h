#pragma once

inline void __pipeline_memcpy_async(void* to, const void* from, size_t size, size_t zeros = 0) {
  cuda_on_cpu::start_copy(to, from, size, zeros);
}
inline void __pipeline_commit() { cuda_on_cpu::commit_copies(); }
inline void __pipeline_wait_prior(size_t batches) { cuda_on_cpu::land_copies(batches); }
