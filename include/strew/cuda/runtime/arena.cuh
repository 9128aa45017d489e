// Cuts one block of device memory into arrays.
#pragma once

#include <cstdint>

#include "../../core/error.hpp"
#include "config.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Without a block, as in a dry run, an arena hands out null pointers and adds up their sizes.
class arena {
 public:
  static constexpr int64_t alignment = 256;  // That of cudaMalloc, which CUB expects

  arena() = default;

  /// `bytes` is what bytes() returned after the dry run.
  arena(void* block, size_t bytes, void* (*allocate_array)(size_t) = nullptr)
      : first_((reinterpret_cast<std::uintptr_t>(block) + slack) & ~std::uintptr_t{slack}),
        capacity_(bytes),
        allocate_array_(allocate_array) {}

  /// Throws if the block has no room. That is a bug in strew, which would otherwise corrupt memory.
  template <class T>
  T* take(int64_t count) {
    const int64_t start = used_;
    used_ = capped_sum(used_, divide_up(capped_product(count, sizeof(T)), alignment) * alignment);
    if (bytes() > capacity_) fail<error>({"a call took more scratch than it had measured: please report this bug"});
    if (allocate_array_ != nullptr && count > 0)
      return static_cast<T*>(allocate_array_(static_cast<size_t>(count) * sizeof(T)));
    return first_ == 0 ? nullptr : reinterpret_cast<T*>(first_ + static_cast<std::uintptr_t>(start));
  }

  /// The size of a block, of any alignment, that holds all that was taken.
  size_t bytes() const { return static_cast<size_t>(used_ == 0 ? 0 : used_ + slack); }

 private:
  static constexpr int64_t slack = alignment - 1;

  std::uintptr_t first_ = 0;
  size_t capacity_ = SIZE_MAX;
  void* (*allocate_array_)(size_t) = nullptr;  // See policy_config
  int64_t used_ = 0;
};

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
