#pragma once

namespace strew::bench {

// In bytes a second, each the best pass of several streaming loops over a buffer far larger than the caches.
struct memory_bandwidth {
  // Reductions mostly read, so a case's floor is the bytes that it must read and write once, divided by this.
  double read;
  // Counts the bytes read and the bytes written. Where it is the higher, a case that writes much can beat its floor.
  double copy;
};

memory_bandwidth measure_bandwidth(int threads);

}  // namespace strew::bench
