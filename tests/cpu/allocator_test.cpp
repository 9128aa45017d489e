// Given an allocator, a call takes its scratch from nowhere else. This file replaces operator new to see that, and so
// is a program of its own.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory_resource>
#include <new>
#include <vector>

#include "strew/strew.hpp"

namespace {

std::atomic<std::size_t> bytes_from_new{0};

}  // namespace

// The other forms of new and delete call these.
[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
  bytes_from_new += bytes;
  const std::size_t unit = std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t));
  if (void* memory = std::aligned_alloc(unit, (bytes / unit + 1) * unit)) return memory;
  throw std::bad_alloc();
}
void* operator new(std::size_t bytes) { return operator new (bytes, std::align_val_t{1}); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { operator delete(memory); }
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  operator delete(memory);
}

namespace {

class allocator : public testing::Test {
 protected:
  allocator() {
    for (std::size_t i = 0; i < ids_.size(); ++i) ids_[i] = static_cast<int>(i * 7 % out_.size());
  }

  template <class Policy>
  std::size_t bytes_taken_from_new(const Policy& policy) {
    const std::size_t before = bytes_from_new;
    strew::scatter(policy, items_, ids_, out_, strew::mean{});  // A sum is folded in place, without scratch.
    const std::size_t taken = bytes_from_new - before;
    EXPECT_EQ(std::count(out_.begin(), out_.end(), 1), static_cast<std::ptrdiff_t>(items_.size()));
    return taken;
  }

  std::vector<std::byte> arena = std::vector<std::byte>(64 << 20);
  std::pmr::monotonic_buffer_resource resource{arena.data(), arena.size(), std::pmr::null_memory_resource()};
  const std::pmr::polymorphic_allocator<double> from_arena{&resource};

 private:
  std::vector<int> items_ = std::vector<int>(300'000, 1);
  std::vector<int> ids_ = std::vector<int>(300'000);
  std::vector<int> out_ = std::vector<int>(1'000'000);
};

TEST_F(allocator, defaults_to_operator_new) { EXPECT_GT(bytes_taken_from_new(strew::seq), 100'000U); }

TEST_F(allocator, serves_seq) { EXPECT_EQ(bytes_taken_from_new(strew::seq.with(from_arena)), 0U); }

TEST_F(allocator, serves_par_whatever_the_order_of_the_chain) {
  constexpr std::size_t for_starting_threads = 4096;
  EXPECT_LT(bytes_taken_from_new(strew::par.with(from_arena).threads(3)), for_starting_threads);
  EXPECT_LT(bytes_taken_from_new(strew::par.threads(3).with(from_arena)), for_starting_threads);
}

}  // namespace
