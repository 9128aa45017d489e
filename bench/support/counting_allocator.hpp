#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

namespace strew::bench {

struct memory_use {
  std::size_t now = 0;
  std::size_t peak = 0;
};

// strew allocates only on the calling thread, so the counts need no lock.
template <class T>
struct counting_allocator {
  using value_type = T;

  memory_use* used;

  explicit counting_allocator(memory_use& counts) : used(&counts) {}
  template <class Other>
  explicit counting_allocator(const counting_allocator<Other>& other) : used(other.used) {}

  T* allocate(std::size_t count) {
    used->now += count * sizeof(T);
    used->peak = std::max(used->peak, used->now);
    return std::allocator<T>().allocate(count);
  }

  void deallocate(T* block, std::size_t count) {
    used->now -= count * sizeof(T);
    std::allocator<T>().deallocate(block, count);
  }
};

}  // namespace strew::bench
