// How kernels tell that they have dropped an item, which spares most calls a pass over the ids of their look-ups.
#pragma once

#include <atomic>

#include "target.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

class drop_report {
 public:
  STREW_DETAIL_ALWAYS_INLINE void note() {
    // Padding makes drops common, and threads that only read can share the line.
    if (!any_.load(std::memory_order_relaxed)) any_.store(true, std::memory_order_relaxed);
  }

  /// Once the threads are done.
  bool any() const { return any_.load(std::memory_order_relaxed); }

 private:
  std::atomic<bool> any_{false};
};

}  // namespace strew::detail::STREW_DETAIL_CPU
