// What only the CPU can show of updates and keys: protected pages, scratch, threads, and keys as a range.

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

#include "cpu/long_group.hpp"
#include "cpu/policies.hpp"
#include "support/random.hpp"

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace strew_test {
namespace {

#if defined(__linux__)
TEST(host_updates, touch_no_other_page_of_a_huge_out) {
  constexpr std::size_t bytes = std::size_t{1} << 36;
  constexpr std::size_t island = 1 << 16;  // Whole pages
  constexpr std::int64_t n = 50'000;
  void* const mapped = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) GTEST_SKIP() << "there is no room for 64 GiB of addresses";
  const std::shared_ptr<float> out(static_cast<float*>(mapped), [](float* first) { munmap(first, bytes); });
  const std::size_t starts[] = {island, bytes / 2, bytes - island};
  for (const std::size_t start : starts)
    ASSERT_EQ(mprotect(static_cast<char*>(mapped) + start, island, PROT_READ | PROT_WRITE), 0);

  for (const std::size_t width : {1U, 4U}) {
    const std::size_t row_bytes = width * sizeof(float);
    std::vector<std::size_t> ids(n);
    for (std::size_t i = 0; i < n; ++i) ids[i] = starts[i % 3] / row_bytes + i % 1000;
    const std::vector<float> twos(n * width, 2);
    const cpu_backend threads = cpu_backend::custom(16, run_shuffled);
    with_policy(threads, [&](const auto& p) {
      strew::index_put(p, strew::view(twos, {n, width}), ids, strew::view(out.get(), {bytes / row_bytes, width}));
      strew::index_add(p, strew::view(twos, {n, width}), ids, strew::view(out.get(), {bytes / row_bytes, width}));
    });
    for (std::size_t i = 0; i < 3000; ++i) ASSERT_EQ(out.get()[ids[i] * width], i < n % 3000 ? 36 : 34) << i;
    EXPECT_LE(threads.meter().peak, 8 * sizeof(std::int64_t) * n);
  }
}
#endif

TEST(host_updates, have_the_same_bits_on_any_threads_and_lose_nothing_for_lack_of_memory) {
  constexpr std::int64_t n = 40'000;
  random_source random("bits");
  for (const std::int64_t width : {1, 2}) {
    for (const std::int64_t m : {n / 100, 40 * n}) {
      std::vector<float> items(to_size(n * width));
      std::vector<std::int64_t> ids(n);
      for (float& item : items) item = static_cast<float>(random.fraction());
      for (std::int64_t& id : ids) id = random.chance(0.8) ? 3 : random.between(0, m - 1);
      const std::vector<float> old(to_size(m * width), 0.1F);
      const auto add = [&](const cpu_backend& where, std::vector<float>& out) {
        with_policy(where, [&](const auto& p) {
          strew::index_add(p, strew::view(items, {n, width}), ids, strew::view(out, {m, width}));
        });
      };
      std::vector<float> alone = old;
      add(cpu_backend::seq(), alone);
      std::vector<float> shared = old;
      for (std::int64_t request = 0;; ++request) {
        const cpu_backend threads = cpu_backend::custom(9, run_shuffled);
        threads.meter().failing_request = request;
        try {
          add(threads, shared);
          break;
        } catch (const std::bad_alloc&) {
          ASSERT_TRUE(shared == old);
          ASSERT_EQ(threads.meter().in_use, 0U);
        }
      }
      EXPECT_TRUE(shared == alone) << width << " columns into " << m;
    }
  }
}

TEST(host_updates, keep_long_sums_accurate) {
  for_each_long_group(group_kind::index, [](const long_group& task) {
    std::vector<float> out(to_size(task.m * task.width));
    strew::index_add(strew::par, strew::view(task.values, {task.n, task.width}), task.ids,
                     strew::view(out, {task.m, task.width}));
    task.expect_in_each_column(out, task.total());
  });
}

TEST(host_updates, add_2_to_the_25_ones_to_one_row_of_many) {
  float one = 1;
  std::int64_t zero = 0;
  std::vector<float> out(8'388'609);
  strew::index_add(strew::par, strew::view(&one, {1 << 25}, {0}), strew::view(&zero, {1 << 25}, {0}), out);
  EXPECT_EQ(out[0], 33'554'432);
}

TEST(host_keys, are_a_range) {
  const std::vector<int> cells{40, -3, 40, 7};
  const auto used = strew::make_plan(strew::seq, strew::by_key(cells));
  EXPECT_EQ(used.keys()[1], 7);
  EXPECT_FALSE(used.keys().empty());
  std::vector<int> listed;
  for (const int key : strew::make_plan(strew::seq, strew::by_key(cells)).keys()) listed.push_back(key);
  EXPECT_EQ(listed, (std::vector<int>{-3, 7, 40}));

  const strew::plan& plain = used;
  const strew::view<const int> keys = used.keys();
  EXPECT_EQ(keys.extent(0), plain.group_count());
  std::vector<int> again(4);
  strew::gather(strew::seq, used.keys(), used, again);
  EXPECT_EQ(again, cells);
}

}  // namespace
}  // namespace strew_test
