// Scratch memory: blocks that are laid out by the code that uses them.
#pragma once

#include <cstddef>
#include <new>

#include "../../core/error.hpp"
#include "scratch_source.hpp"
#include "team.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// What one call may use.
struct host_context {
  team threads;
  scratch_source& memory;
};

STREW_DETAIL_ALWAYS_INLINE int64_t round_to_cache_lines(int64_t bytes) {
  return (bytes + cache_line - 1) & -cache_line;
}

/// Hands out arrays that start on cache lines. Without a block it only measures, so one piece of code gives both the
/// size and the layout.
class arena {
 public:
  arena() = default;
  explicit arena(std::byte* block) : block_(block) {}

  template <class T>
  T* take(int64_t count) {
    const int64_t start = used_;
    used_ = capped_sum(used_, round_to_cache_lines(capped_product(count, sizeof(T))));
    return block_ == nullptr ? nullptr : reinterpret_cast<T*>(block_ + start);
  }

  int64_t used() const { return used_; }

 private:
  std::byte* block_ = nullptr;
  int64_t used_ = 0;
};

/// The size of a block that holds so many bytes from its first whole cache line on.
inline size_t aligned_size(int64_t bytes) {
  if (bytes >= size_limit || static_cast<uint64_t>(bytes) > SIZE_MAX / 2) detail::raise(std::bad_alloc());
  return static_cast<size_t>(bytes + cache_line);
}

inline std::byte* align_to_cache_line(std::byte* block) {
  return block + (0 - reinterpret_cast<std::uintptr_t>(block)) % cache_line;
}

/// One block, which starts on a cache line.
class scratch {
 public:
  explicit scratch(const host_context& owner) : owner_(owner.memory) {}
  scratch(const host_context& owner, int64_t bytes) : scratch(owner) { allocate(bytes); }

  /// Takes the block. It must not have been taken before.
  STREW_DETAIL_NOINLINE void allocate(int64_t bytes) {
    if (bytes == 0) return;
    size_ = aligned_size(bytes);
    block_ = owner_.allocate(size_);
  }

  STREW_DETAIL_NOINLINE ~scratch() {
    if (block_ != nullptr) owner_.deallocate(block_, size_);
  }

  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;

  template <class T = std::byte>
  T* data() const {
    return reinterpret_cast<T*>(align_to_cache_line(block_));
  }

 private:
  scratch_source& owner_;
  std::byte* block_ = nullptr;
  size_t size_ = 0;
};

/// Blocks whose sizes are learnt one after another. Each is linked to the one before by a header inside it.
class scratch_pile {
 public:
  explicit scratch_pile(const host_context& owner) : owner_(owner.memory) {}

  STREW_DETAIL_NOINLINE ~scratch_pile() {
    while (top_ != nullptr) {
      const header done = *top_;
      top_ = done.below;
      owner_.deallocate(done.block, done.size);
    }
  }

  scratch_pile(const scratch_pile&) = delete;
  scratch_pile& operator=(const scratch_pile&) = delete;

  template <class T>
  T* take(int64_t count) {
    const size_t size = aligned_size(capped_sum(capped_product(count, sizeof(T)), cache_line));
    std::byte* block = owner_.allocate(size);
    top_ = new (align_to_cache_line(block)) header{block, size, top_};
    return reinterpret_cast<T*>(align_to_cache_line(block) + cache_line);
  }

 private:
  struct header {
    std::byte* block;
    size_t size;
    header* below;
  };

  scratch_source& owner_;
  header* top_ = nullptr;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
