// Where work runs and how it is shared; nested and concurrent calls. Built with and without OpenMP.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <stdexcept>
#include <thread>
#include <tuple>
#include <vector>

#include "cpu/backend.hpp"
#include "strew/strew.hpp"
#include "support/assertions.hpp"

namespace strew_test {
namespace {

// Counts items, and shows the position of each to a hook.
struct probe {
  const task_function* hook;

  static int identity() { return 0; }
  int lift(int /*value*/, std::int64_t position) const {
    (*hook)(position);
    return 1;
  }
  static int combine(int a, int b) { return a + b; }
  static int finish(int state, std::int64_t /*count*/) { return state; }
};

void do_nothing(std::int64_t /*position*/) {}

class threads : public testing::Test {
 protected:
  static constexpr int n = 400'000;

  threads() { ids.front() = 0; }

  // One group has all items but the first.
  template <class Policy, class Groups>
  bool counts_right(const Policy& policy, const Groups& groups, const task_function& hook = do_nothing) const {
    std::vector<int> counts(2);
    strew::reduce(policy, ids, groups, counts, probe{&hook});
    return counts == std::vector<int>{1, n - 1};
  }

  template <class Check>
  void for_sorted_and_unsorted(Check check) const {
    check(strew::by_index(ids));
    check(strew::by_sorted_index(ids));
  }

  // Holds each thread of a call at its first item until `count` are there, and has each call `visit`.
  template <class Groups>
  void meet(int count, const Groups& groups, const std::function<void()>& visit) const {
    std::mutex mutex;
    std::condition_variable arrival;
    std::set<std::thread::id> present;
    std::atomic<bool> have_met{false};
    const task_function wait_for_company = [&](std::int64_t) {
      if (have_met.load(std::memory_order_relaxed)) return;
      std::unique_lock lock(mutex);
      if (!present.insert(std::this_thread::get_id()).second) return;
      visit();
      have_met = present.size() >= to_size(count);
      arrival.notify_all();
      EXPECT_TRUE(arrival.wait_for(lock, std::chrono::minutes(1), [&] { return have_met.load(); }));
    };
    EXPECT_TRUE(counts_right(strew::par.threads(count), groups, wait_for_company));
  }

  std::vector<int> ids = std::vector<int>(n, 1);
};

// Flushes subnormal numbers to zero, as inputs and as results, and rounds up, until the end of the scope.
class odd_float_mode {
 public:
  odd_float_mode() {
    std::fegetenv(&usual_);
    std::fesetround(FE_UPWARD);
#if defined(__SSE__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined(__aarch64__)
    __asm__ volatile("mrs x0, fpcr\n\torr x0, x0, 1 << 24\n\tmsr fpcr, x0" : : : "x0");
#endif
  }
  ~odd_float_mode() { std::fesetenv(&usual_); }

 private:
  std::fenv_t usual_;
};

// Whether this thread reads subnormal numbers, makes them, and rounds a float and a long double to the nearest.
std::tuple<bool, bool, bool, bool> float_mode_in_effect() {
  const volatile float subnormal = 1e-40F;
  const volatile float small = 1e-20F;
  const float product = small * small;
  std::uint32_t bits = 0;
  std::memcpy(&bits, &product, sizeof bits);
  return {subnormal * 1e30F > 0, bits != 0, 1 + small == 1, 1 + 1e-20L * small == 1};
}

TEST_F(threads, seq_and_one_thread_stay_with_the_caller) {
  std::atomic<int> elsewhere{0};
  const task_function hook = [&, caller = std::this_thread::get_id()](std::int64_t) {
    if (std::this_thread::get_id() != caller) ++elsewhere;
  };
  for_sorted_and_unsorted([&](const auto& groups) {
    EXPECT_TRUE(counts_right(strew::seq, groups, hook));
    EXPECT_TRUE(counts_right(strew::par.threads(1), groups, hook));
  });
  EXPECT_EQ(elsewhere, 0);
}

TEST_F(threads, par_works_on_one_group_with_several_at_once) {
  for_sorted_and_unsorted([&](const auto& groups) { meet(3, groups, [] {}); });
}

TEST_F(threads, tasks_run_in_the_callers_floating_point_mode_whoever_came_first) {
  const auto usual = float_mode_in_effect();
  const auto expect_the_callers = [&] {
    meet(3, strew::by_sorted_index(ids), [mode = float_mode_in_effect()] { EXPECT_EQ(float_mode_in_effect(), mode); });
  };
  for (int round = 0; round < 2; ++round) {
    {
      const odd_float_mode odd;
      ASSERT_NE(float_mode_in_effect(), usual);
      expect_the_callers();
    }
    expect_the_callers();
  }
}

TEST_F(threads, an_executors_thread_gets_its_floating_point_mode_back_even_from_a_task_that_throws) {
  const auto executor = [](std::int64_t count, const task_function& task) {
    const odd_float_mode odd;
    const auto own = float_mode_in_effect();
    for (std::int64_t k = 0; k < count; ++k) {
      task(k);
      EXPECT_EQ(float_mode_in_effect(), own);
    }
  };
  const auto policy = strew::par.on(executor).threads(3);
  const task_function check = [mode = float_mode_in_effect()](std::int64_t position) {
    if (position % 10'000 != 0) return;
    EXPECT_EQ(float_mode_in_effect(), mode);
  };
  EXPECT_TRUE(counts_right(policy, strew::by_index(ids), check));
  const task_function fail = [](std::int64_t) { throw std::domain_error("from a reducer"); };
  EXPECT_THROW(counts_right(policy, strew::by_index(ids), fail), std::domain_error);
}

TEST_F(threads, subnormal_sums_have_the_bits_of_seq_in_either_mode) {
  constexpr std::size_t groups = 100'000;
  const std::vector<float> items(4 * groups, 1e-40F);
  std::vector<int> offsets(groups + 1);
  for (std::size_t g = 0; g <= groups; ++g) offsets[g] = static_cast<int>(4 * g);
  const auto sums = [&](int count) {
    std::vector<float> out(groups, 1);
    strew::segment_csr(strew::par.threads(count), items, offsets, out);
    return out;
  };
  const auto odd_sums = [&](int count) {
    const odd_float_mode odd;
    return sums(count);
  };
  const std::vector<float> flushed = odd_sums(1);
  const std::vector<float> exact(groups, 4 * 1e-40F);
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(odd_sums(3) == flushed);
    EXPECT_TRUE(sums(3) == exact);
  }
}

// Each task stalls at its first item until all later tasks are done, as if its thread had lost its core. It then holds
// the share that no other could take from it.
TEST_F(threads, a_hub_is_shared_among_all_tasks) {
  constexpr int count = 4;
  for_sorted_and_unsorted([&](const auto& groups) {
    std::vector<int> shares(count);
    std::size_t current = 0;
    std::function<void()> run_later_tasks;
    const auto executor = [&](std::int64_t tasks, const task_function& task) {
      std::int64_t next = 0;
      run_later_tasks = [&] {
        const std::size_t stalled = current;
        while (next < tasks) {
          current = to_size(next % count);
          task(next++);
        }
        current = stalled;
      };
      run_later_tasks();
    };
    const task_function stall = [&](std::int64_t) {
      if (shares[current]++ == 0) run_later_tasks();
    };
    EXPECT_TRUE(counts_right(strew::par.on(executor).threads(count), groups, stall));
    EXPECT_GT(*std::min_element(shares.begin(), shares.end()), 0);
    EXPECT_LE(*std::max_element(shares.begin(), shares.end() - 1), 3 * n / count / 2);
  });
}

TEST_F(threads, an_executor_is_not_copied_and_may_have_threads_of_its_own) {
  struct pool {
    void operator()(std::int64_t count, const task_function& task) {
      ++*batches;
      std::atomic<std::int64_t> next{0};
      const auto work = [&] {
        for (std::int64_t i = next++; i < count; i = next++) task(i);
      };
      std::thread first(work);
      std::thread second(work);
      first.join();
      second.join();
    }
    std::unique_ptr<int> batches = std::make_unique<int>(0);
  } executor;
  scratch_meter meter;
  const auto policy = strew::par.with(metered_allocator<char>(meter)).on(executor).threads(4);
  for_sorted_and_unsorted([&](const auto& groups) { EXPECT_TRUE(counts_right(policy, groups)); });
  EXPECT_GE(*executor.batches, 2);
  const task_function hook = do_nothing;
  std::vector<int> counts(n / 10);  // Their tables do not fit on the stack.
  strew::reduce(policy, ids, strew::by_index(ids), counts, probe{&hook});
  EXPECT_EQ(counts[1], n - 1);
  EXPECT_GT(meter.requests, 0);
  EXPECT_FALSE(meter.used_by_another_thread);
}

// Where threads are not free, the caller may start alone, and call helpers for the tasks that are left.
TEST_F(threads, par_does_each_task_once_whenever_it_calls_its_helpers) {
  namespace cpu = strew::detail::cpu;
  const cpu::processor assumed = cpu::this_processor();
  cpu::processor real = assumed;
  real.has_free_tasks = false;
  cpu::assume_processor(real);
  std::atomic<int> lifted{0};
  const task_function count = [&](std::int64_t) { ++lifted; };
  for (int round = 0; round < 4; ++round) {
    for_sorted_and_unsorted([&](const auto& groups) {
      std::this_thread::sleep_for(std::chrono::milliseconds(round % 2));
      EXPECT_TRUE(counts_right(strew::par, groups, count));
      EXPECT_EQ(lifted.exchange(0), n);
    });
  }
  cpu::assume_processor(assumed);
}

TEST_F(threads, fewer_than_one_is_an_error) {
  EXPECT_TRUE(throws_error([] { static_cast<void>(strew::par.threads(0)); }, {"threads", "0"}));
  EXPECT_TRUE(throws_error([] { static_cast<void>(strew::par.threads(-2)); }, {"threads", "-2"}));
}

TEST_F(threads, a_reducer_may_throw) {
  const task_function hook = [](std::int64_t position) {
    if (position % 100'000 == 99'999) throw std::domain_error("from a reducer");
  };
  for_sorted_and_unsorted([&](const auto& groups) {
    EXPECT_THROW(counts_right(strew::par.threads(3), groups, hook), std::domain_error);
    EXPECT_TRUE(counts_right(strew::par.threads(3), groups));
  });
}

TEST_F(threads, calls_may_be_nested) {
  const auto policy = strew::par.threads(3);
  for_sorted_and_unsorted([&](const auto& groups) {
    std::atomic<int> right{0};
    const task_function call_again = [&](std::int64_t position) {
      if (position % (n / 8) == 0 && counts_right(policy, groups)) ++right;
    };
    EXPECT_TRUE(counts_right(policy, groups, call_again));
    EXPECT_EQ(right, 8);
  });
}

TEST_F(threads, calls_may_be_concurrent_and_share_a_plan) {
  const strew::plan plan = strew::make_plan(strew::par, strew::by_index(ids, 2));
  std::atomic<int> right{0};
  std::vector<std::thread> callers;
  for (int count = 2; count < 6; ++count) {
    callers.emplace_back([&, policy = strew::par.threads(count)] {
      for (int round = 0; round < 5; ++round) {
        if (counts_right(policy, plan) && counts_right(policy, strew::by_index(ids))) ++right;
      }
    });
  }
  for (std::thread& caller : callers) caller.join();
  EXPECT_EQ(right, 4 * 5);
}

#ifndef _OPENMP
TEST_F(threads, helpers_that_have_ended_come_back) {
  struct farewell {
    std::shared_ptr<std::atomic<int>> count;
    ~farewell() { ++*count; }
  };
  const auto ended = std::make_shared<std::atomic<int>>(0);
  std::thread([&] {
    meet(3, strew::by_sorted_index(ids), [&] { thread_local const farewell at_the_end{ended}; });
  }).join();
  for (int poll = 0; poll < 6000 && *ended < 3; ++poll) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_EQ(*ended, 3);
  meet(3, strew::by_sorted_index(ids), [] {});
}
#else
TEST_F(threads, calls_may_come_from_an_openmp_region) {
  std::atomic<int> right{0};
#pragma omp parallel for num_threads(3)
  for (int i = 0; i < 6; ++i) {
    if (counts_right(strew::par.threads(2), strew::by_index(ids))) ++right;
  }
  EXPECT_EQ(right, 6);
}
#endif

}  // namespace
}  // namespace strew_test
