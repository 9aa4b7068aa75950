// How MPI and PVM deal out the array: in batches, each with one message for every process.
#pragma once

#include <algorithm>
#include <vector>

#include "square.hpp"

struct Batch {
  std::vector<int> starts;  // of each process's piece, in the whole array
  std::vector<int> counts;
};

// The last batch is shared evenly too, so its messages may be shorter, or empty.
inline std::vector<Batch> split_into_batches(int n, int processes, int message_bytes) {
  const int longest = std::max<int>(1, message_bytes / sizeof(Element));
  std::vector<Batch> batches;
  for (int start = 0; start < n;) {
    const int piece = std::min(longest, (n - start + processes - 1) / processes);
    Batch& batch = batches.emplace_back();
    for (int process = 0; process < processes; ++process) {
      batch.starts.push_back(start);
      batch.counts.push_back(std::min(piece, n - start));
      start += batch.counts.back();
    }
  }
  return batches;
}
