#pragma once

#include <cstddef>
#include <memory>

namespace strew::bench {

// Measures the bandwidth of memory. It keeps its buffer, so that it can measure again before each case: on a shared
// machine the bandwidth drifts.
class bandwidth_meter {
 public:
  struct line;

  explicit bandwidth_meter(int threads);
  ~bandwidth_meter();
  bandwidth_meter(const bandwidth_meter&) = delete;
  bandwidth_meter& operator=(const bandwidth_meter&) = delete;

  // In bytes a second, the best of several streaming loops over a buffer far larger than the caches. Reductions mostly
  // read, so a case's floor is the bytes that it must read and write once, divided by this.
  double read() const;

  // The bandwidth of a copy, counting bytes read and written. Where it exceeds read(), a case that writes much can beat
  // its floor.
  double copy() const;

 private:
  int threads_;
  std::size_t share_;
  std::unique_ptr<line[]> lines_;
};

}  // namespace strew::bench
