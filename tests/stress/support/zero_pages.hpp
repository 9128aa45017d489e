// Arrays far larger than memory. They read as 0, and only the pages that are written take room.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

namespace strew_test::stress {

template <class T>
class zero_pages {
 public:
  explicit zero_pages(std::int64_t size) {
    const std::size_t bytes = static_cast<std::size_t>(size) * sizeof(T);
    void* const first =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (first == MAP_FAILED) throw std::bad_alloc();
    memory_.reset(static_cast<T*>(first), [bytes](T* mapped) { munmap(mapped, bytes); });
    madvise(first, bytes, MADV_HUGEPAGE);  // Or faults would take most of the time.
  }

  T* data() const { return memory_.get(); }
  T& operator[](std::int64_t i) const { return data()[i]; }

 private:
  std::shared_ptr<T> memory_;
};

}  // namespace strew_test::stress
