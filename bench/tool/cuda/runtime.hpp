// The little of the CUDA runtime that the benchmarks need. All work goes to the default stream.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace strew::bench {

inline void require(cudaError_t code, const std::string& doing) {
  if (code != cudaSuccess) throw std::runtime_error(doing + " failed: " + cudaGetErrorString(code));
}

// An array in device memory. Copies share that memory.
template <class T>
class device_array {
 public:
  device_array() = default;

  explicit device_array(std::size_t size) : size_(size) {
    void* memory = nullptr;
    require(cudaMalloc(&memory, bytes()), "allocating " + std::to_string(bytes()) + " bytes of device memory");
    memory_.reset(memory, cudaFree);
  }

  explicit device_array(const std::vector<T>& values) : device_array(values.size()) {
    if (size_ > 0) require(cudaMemcpy(data(), values.data(), bytes(), cudaMemcpyHostToDevice), "copying to the device");
  }

  T* data() const { return static_cast<T*>(memory_.get()); }
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return size_ * sizeof(T); }

  std::vector<T> read() const {
    std::vector<T> values(size_);
    if (size_ > 0) require(cudaMemcpy(values.data(), data(), bytes(), cudaMemcpyDeviceToHost), "copying to the host");
    return values;
  }

  void clear() const { require(cudaMemsetAsync(data(), 0, bytes()), "clearing device memory"); }

 private:
  std::size_t size_ = 0;
  std::shared_ptr<void> memory_;
};

// Times work between two events, starting from a cold L2 cache, which could otherwise hold a whole case.
class stopwatch {
 public:
  explicit stopwatch(std::size_t cache_bytes) : filler_(cache_bytes) {}

  // The time of `work`, from an idle device. So the host's time to launch counts wherever the device must wait for it.
  template <class Work>
  double seconds(const Work& work) const {
    filler_.clear();
    require(cudaDeviceSynchronize(), "emptying the cache");
    require(cudaEventRecord(start_.get()), "recording an event");
    work();
    require(cudaEventRecord(stop_.get()), "recording an event");
    require(cudaEventSynchronize(stop_.get()), "running a case");
    float milliseconds = 0;
    require(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "reading the events");
    return milliseconds / 1e3;
  }

 private:
  static std::shared_ptr<CUevent_st> make_event() {
    cudaEvent_t event = nullptr;
    require(cudaEventCreate(&event), "creating an event");
    return {event, cudaEventDestroy};
  }

  device_array<char> filler_;
  std::shared_ptr<CUevent_st> start_ = make_event();
  std::shared_ptr<CUevent_st> stop_ = make_event();
};

}  // namespace strew::bench
