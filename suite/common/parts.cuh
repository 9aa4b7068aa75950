// Shares a host function's work among parts, each with a stream and memory on one GPU.
//
// The function's own buffers are mapped for its home GPU alone, even where peer access is on. So
// they are never an end of a copy between GPUs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <vector>

// The error stays unread, for the tuner to find and name.
struct CudaFailed {};
inline void require(cudaError_t status) {
  if (status != cudaSuccess) throw CudaFailed{};
}

struct Share {
  int first;
  int count;
};

// Part 0 is on the home GPU.
struct Part {
  int index = 0;
  int device = 0;
  int home_device = 0;
  int multiprocessors = 0;
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  std::map<std::tuple<std::string, std::size_t>, void*> memory;

  void select() const { require(cudaSetDevice(device)); }

  // A nearly equal share of `total` things if the work is split, and otherwise all of them.
  Share share_of(int total, int parts, bool is_split) const {
    if (!is_split) return {0, total};
    const auto start = [&](long long part) { return static_cast<int>(total * part / parts); };
    return {start(index), start(index + 1) - start(index)};
  }

  // The same memory at every call with this name and count.
  template <class T = float>
  T* scratch(const std::string& name, std::size_t count) {
    void*& found = memory[{name, count * sizeof(T)}];
    if (found == nullptr) {
      select();
      require(cudaMalloc(&found, std::max<std::size_t>(count, 1) * sizeof(T)));
    }
    return static_cast<T*>(found);
  }

  // A piece of the function's input, copied here by the first call that asks for it. Inputs of the
  // same `total` size are taken to be equal.
  const float* resident(const float* input, std::size_t total, std::size_t first,
                        std::size_t count) {
    if (index == 0 && first == 0) return input;
    const std::string name = "input " + std::to_string(first) + " of " + std::to_string(total);
    const std::size_t bytes = count * sizeof(float);
    const bool is_here = memory.count({name, bytes}) > 0;
    float* copy = scratch(name, count);
    if (is_here || count == 0) return copy;
    std::vector<float> on_host(count);
    require(cudaSetDevice(home_device));
    require(cudaMemcpy(on_host.data(), input + first, bytes, cudaMemcpyDeviceToHost));
    select();
    require(cudaMemcpyAsync(copy, on_host.data(), bytes, cudaMemcpyHostToDevice, stream));
    require(cudaStreamSynchronize(stream));
    return copy;
  }

  // Waits for the work so far.
  float read(const float* number) const {
    float value = 0;
    select();
    require(cudaMemcpyAsync(&value, number, sizeof value, cudaMemcpyDeviceToHost, stream));
    require(cudaStreamSynchronize(stream));
    return value;
  }

  void mark() const {
    select();
    require(cudaEventRecord(event, stream));
  }

  void wait_for_mark_of(const Part& other) const {
    select();
    require(cudaStreamWaitEvent(stream, other.event, 0));
  }

  void copy(float* to, const Part& receiver, const float* from, const Part& sender,
            std::size_t count) const {
    select();
    const std::size_t bytes = count * sizeof(float);
    require(receiver.device == sender.device
                ? cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream)
                : cudaMemcpyPeerAsync(to, receiver.device, from, sender.device, bytes, stream));
  }
};

// The tuner loads each variant as a library, and never unloads one. Were the parts a library's own,
// their memory would fill the GPUs. g++ makes an exported inline variable one for the process.
__attribute__((visibility("default"))) inline void* parts_of_process = nullptr;

class Parts {
 public:
  // Calls `enqueue(parts)`, waits for every part, and goes back to the home GPU.
  template <class Enqueue>
  static void run(int count, Enqueue enqueue) {
    int home = 0;
    if (cudaGetDevice(&home) != cudaSuccess) return;
    try {
      Parts parts(count, home);
      enqueue(parts);
      parts.for_each([](Part& part) { require(cudaStreamSynchronize(part.stream)); });
    } catch (const CudaFailed&) {
    }
    cudaSetDevice(home);
  }

  Part& operator[](int index) { return all_[index]; }

  template <class Visit>
  void for_each(Visit visit) {
    for (int i = 0; i < count_; ++i) {
      all_[i].select();
      visit(all_[i]);
    }
  }

  // Copies a part's result to the home GPU, ahead of whatever part 0 is given next.
  void gather(float* to, Part& sender, const float* from, std::size_t count) {
    if (to == from || count == 0) return;
    Part& home = all_[0];
    const bool is_far = sender.device != home.device;
    float* landing = is_far ? home.scratch("from " + std::to_string(sender.index), count) : to;
    sender.copy(landing, home, from, sender, count);
    if (sender.index == 0) return;
    sender.mark();
    home.wait_for_mark_of(sender);
    if (is_far) home.copy(to, home, landing, home, count);
  }

 private:
  Parts(int count, int home) : count_(count), all_(shared_parts()) {
    while (static_cast<int>(all_.size()) < count) add_part(home);
  }

  static std::deque<Part>& shared_parts() {
    if (parts_of_process == nullptr) parts_of_process = new std::deque<Part>;
    return *static_cast<std::deque<Part>*>(parts_of_process);
  }

  void add_part(int home) {
    int devices = 0;
    require(cudaGetDeviceCount(&devices));
    Part part;
    part.index = static_cast<int>(all_.size());
    part.device = (home + part.index) % devices;
    part.home_device = home;
    for (const Part& other : all_) {
      try_peer_access(part, other);
      try_peer_access(other, part);
    }
    part.select();
    require(
        cudaDeviceGetAttribute(&part.multiprocessors, cudaDevAttrMultiProcessorCount, part.device));
    require(cudaStreamCreateWithFlags(&part.stream, cudaStreamNonBlocking));
    require(cudaEventCreateWithFlags(&part.event, cudaEventDisableTiming));
    all_.push_back(part);
  }

  // Without it, copies still work, through the host.
  static void try_peer_access(const Part& from, const Part& to) {
    if (from.device == to.device) return;
    from.select();
    if (cudaDeviceEnablePeerAccess(to.device, 0) != cudaSuccess) cudaGetLastError();
  }

  int count_;
  std::deque<Part>& all_;
};
