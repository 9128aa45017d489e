// Given an allocator, a call takes its scratch from nowhere else, and what does come from operator new may fail. This
// file replaces operator new to see that, and so is a program of its own.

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
std::atomic<std::int64_t> blocks_in_use{0};
std::atomic<std::int64_t> requests_until_failure{-1};

}  // namespace

// The other forms of new and delete call these, but for a sanitizer's array forms.
[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
  if (requests_until_failure-- == 0) throw std::bad_alloc();
  bytes_from_new += bytes;
  ++blocks_in_use;
  const std::size_t unit = std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t));
  if (void* memory = std::aligned_alloc(unit, (bytes / unit + 1) * unit)) return memory;
  throw std::bad_alloc();
}
void* operator new(std::size_t bytes) { return operator new (bytes, std::align_val_t{1}); }
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept try {
  return operator new(bytes);
} catch (const std::bad_alloc&) {
  return nullptr;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  if (memory != nullptr) --blocks_in_use;
  std::free(memory);
}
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

TEST_F(allocator, that_cannot_start_a_thread_leaves_the_work_to_the_others) {
  for (const int request : {0, 1, 2, 3}) {
    requests_until_failure = request;
    bytes_taken_from_new(strew::par.with(from_arena).threads(8 + 4 * request));
    EXPECT_LT(requests_until_failure.exchange(-1), 0);
    resource.release();
  }
}

TEST(small_calls, of_every_family_allocate_nothing) {
#if defined(STREW_DETAIL_ADDRESS_SANITIZER)
  GTEST_SKIP() << "under AddressSanitizer, all scratch comes from the allocator";
#endif
  constexpr int n = 24;
  constexpr int m = 6;
  constexpr int d = 16;
  std::vector<int> ids(n);
  std::vector<int> sorted(n);
  for (std::size_t i = 0; i < n; ++i) {
    ids[i] = static_cast<int>(i % m);
    sorted[i] = static_cast<int>(i * m / n);
  }
  const std::vector<int> lengths(m, n / m);
  const std::vector<int> offsets{0, 4, 8, 12, 16, 20, 24};
  const std::vector<float> ones(n * d, 1);
  std::vector<float> out(n * d);
  const auto items = strew::view(ones, {n, d});
  const auto table = strew::view(ones.data(), {m, d});
  const auto per_item = strew::view(out, {n, d});
  const auto per_group = strew::view(out.data(), {m, d});
  const auto bags = strew::by_lengths(lengths);
  const auto& par = strew::par;

  const auto expect = [&](const char* family, float first_result, const auto& call) {
    std::fill(out.begin(), out.end(), 0.0F);
    const std::size_t before = bytes_from_new;
    call();
    EXPECT_EQ(bytes_from_new - before, 0U) << family;
    EXPECT_EQ(out[0], first_result) << family;
  };
  expect("scatter", 4, [&] { strew::scatter(par, items, ids, per_group); });
  expect("COO", 4, [&] { strew::segment_coo(par, items, sorted, per_group); });
  expect("CSR", 4, [&] { strew::segment_csr(par, items, offsets, per_group); });
  expect("bags", 4, [&] { strew::embedding_bag(par, table, ids, bags, per_group); });
  expect("expanded items", 4, [&] { strew::scatter(par, strew::expanded(table, bags), ids, per_group); });
  expect("index_add", 4, [&] { strew::index_add(par, items, ids, per_group); });
  expect("index_put", 1, [&] { strew::index_put(par, items, ids, per_group); });
  expect("gather", 1, [&] { strew::gather(par, table, strew::by_index(ids), per_item); });
  expect("gather_csr", 1, [&] { strew::gather_csr(par, table, offsets, per_item); });
  expect("dot", d, [&] { strew::dot(par, items, items, strew::view(out.data(), {n})); });
  expect("softmax", 0.25F, [&] { strew::softmax(par, items, strew::by_index(ids), per_item); });
  expect("sorted softmax", 0.25F, [&] { strew::softmax(par, items, bags, per_item); });
  expect("gradient", 0.25F, [&] { strew::reduce_backward(par, items, bags, table, table, per_item, strew::mean{}); });
}

// Fails each request in turn, and returns their number.
template <class Call>
std::int64_t fail_each_request(Call call) {
  const std::int64_t before = blocks_in_use;
  for (std::int64_t request = 0;; ++request) {
    requests_until_failure = request;
    try {
      call();
    } catch (const std::bad_alloc&) {
      EXPECT_EQ(blocks_in_use, before) << "after request " << request;
      continue;
    }
    EXPECT_GE(requests_until_failure.exchange(-1), 0) << "the failure was swallowed";
    return request;
  }
}

TEST(operator_new, that_fails_leaks_no_part_of_a_plan) {
  const std::vector<int> ids{2, 0, 2, 1};
  EXPECT_GT(fail_each_request([&] { strew::make_plan(strew::seq, strew::by_index(ids)); }), 1);
  EXPECT_GT(fail_each_request([&] { strew::make_plan(strew::seq, strew::by_key(ids)); }), 1);
}

}  // namespace
