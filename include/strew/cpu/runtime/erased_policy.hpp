// A policy with its types erased: its threads and its allocator, for the length of one call.
#pragma once

#include <cstddef>

#include "../base/function_ref.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class erased_policy {
 public:
  /// How many threads are worth starting. It can take a system call.
  virtual int usable_threads() = 0;

  /// Whether the threads and their number are strew's to choose. The caller is then worker 0.
  virtual bool leaves_the_choice() const = 0;

  /// Calls work(k) at most once for each k below `workers`, for at least one, and returns when those calls have.
  virtual void launch(int workers, function_ref<void(int)> work) = 0;

  // Only the calling thread uses these.
  virtual std::byte* allocate(size_t bytes) = 0;
  virtual void deallocate(std::byte* block, size_t bytes) = 0;

  /// Work up to this size stays with the caller. It is settled once, so that a size always gets the same team.
  int64_t lone_bytes = -1;

 protected:
  ~erased_policy() = default;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
