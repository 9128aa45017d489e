#pragma once

#include <cstddef>
#include <memory>

namespace strew::bench {

// In bytes a second, each the best pass of several streaming loops over a buffer far larger than the caches.
struct memory_bandwidth {
  // Reductions mostly read, so a case's floor is the bytes that it must read and write once, divided by this.
  double read;
  // Counts the bytes read and the bytes written. Where it is the higher, a case that writes much can beat its floor.
  double copy;
};

// Keeps its buffer, so that a case can be set beside the bandwidth of that moment, which on a shared machine drifts.
class bandwidth_meter {
 public:
  struct line;

  explicit bandwidth_meter(int threads);
  ~bandwidth_meter();
  bandwidth_meter(const bandwidth_meter&) = delete;
  bandwidth_meter& operator=(const bandwidth_meter&) = delete;

  // One pass of each loop.
  double read() const;
  double copy() const;

 private:
  int threads_;
  std::size_t share_;
  std::unique_ptr<line[]> lines_;
};

memory_bandwidth measure_bandwidth(int threads);

}  // namespace strew::bench
