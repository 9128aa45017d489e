#pragma once

#include <cstddef>
#include <memory>

namespace strew::bench {

// Keeps its buffer, so that a case can be set beside the bandwidth of that moment, which on a shared machine drifts.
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

  // Counts the bytes read and the bytes written. Where it is the higher, a case that writes much can beat its floor.
  double copy() const;

 private:
  int threads_;
  std::size_t share_;
  std::unique_ptr<line[]> lines_;
};

}  // namespace strew::bench
