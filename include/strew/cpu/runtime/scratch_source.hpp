// Where a call's scratch comes from: a buffer on the caller's stack while that lasts, and then the policy's allocator.
#pragma once

#include <cstddef>
#include <utility>

#include "../base/tuning.hpp"
#include "erased_policy.hpp"

#if defined(__SANITIZE_ADDRESS__)
#define STREW_DETAIL_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define STREW_DETAIL_ADDRESS_SANITIZER
#endif
#endif

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Each call has its own, so calls may nest. Only the calling thread uses it. Blocks are not aligned.
class scratch_source {
 public:
  // NOLINTNEXTLINE(clang-analyzer-optin.cplusplus.UninitializedObject): scratch is written before it is read.
  explicit scratch_source(erased_policy& policy) : policy_(policy) {
#if defined(STREW_DETAIL_ADDRESS_SANITIZER)
    close_buffer();  // The sanitizer would not see one block run over into the next.
#endif
  }

  scratch_source(const scratch_source&) = delete;
  scratch_source& operator=(const scratch_source&) = delete;

  STREW_DETAIL_NOINLINE std::byte* allocate(size_t bytes) {
    if (bytes > sizeof buffer_ - used_) return policy_.allocate(bytes);
    return buffer_ + std::exchange(used_, used_ + bytes);
  }

  /// Only the buffer's last block can be used again.
  STREW_DETAIL_NOINLINE void deallocate(std::byte* block, size_t bytes) {
    const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(buffer_);
    if (start >= sizeof buffer_) return policy_.deallocate(block, bytes);
    if (start + bytes == used_) used_ -= bytes;
  }

  /// Sends all requests to the allocator.
  void close_buffer() { used_ = sizeof buffer_; }

 private:
  erased_policy& policy_;
  size_t used_ = 0;
  std::byte buffer_[tuning::stack_scratch_bytes];
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
