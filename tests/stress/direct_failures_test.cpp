// Failures in the verbs that have no subject, and in a user's own code.

#include <gtest/gtest.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <new>
#include <stdexcept>
#include <vector>

#include "cpu/policies.hpp"

namespace strew_test::stress {
namespace {

// A sum, one of whose members throws after so many calls.
struct brittle_sum {
  std::atomic<std::int64_t>* calls_left;
  int brittle_member;

  float passed(int member, float value) const {
    if (member == brittle_member && (*calls_left)-- == 0) throw std::domain_error("from a reducer");
    return value;
  }

  float identity() const { return passed(0, 0); }
  float lift(float value, std::int64_t /*position*/) const { return passed(1, value); }
  float combine(float a, float b) const { return passed(2, a + b); }
  float finish(float state, std::int64_t /*count*/) const { return passed(3, state); }
};

class direct_failures : public testing::Test {
 protected:
  static constexpr std::int64_t n = 60'000;
  static constexpr std::int64_t m = 3;

  direct_failures() {
    for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = static_cast<std::int64_t>(i) * m / n;
  }

  // Fails each request in turn, and checks what `is_intact` after each, until the call gets through.
  void fail_each_request(
      const std::function<void()>& call, const std::function<bool()>& is_intact = [] { return true; }) {
    for (meter.failing_request = 0;; ++meter.failing_request) {
      meter.requests = 0;
      try {
        call();
        break;
      } catch (const std::bad_alloc&) {
        EXPECT_EQ(meter.in_use, 0U) << "after request " << meter.failing_request;
        EXPECT_TRUE(is_intact()) << "after request " << meter.failing_request;
      }
    }
    EXPECT_GT(meter.failing_request, 0);
    EXPECT_EQ(meter.requests, meter.failing_request) << "the failure was swallowed";
    EXPECT_EQ(meter.in_use, 0U);
  }

  any_policy policy() const { return any_policy(metered); }

  const cpu_backend metered = cpu_backend::metered(3);
  scratch_meter& meter = metered.meter();
  std::vector<std::int64_t> ids = std::vector<std::int64_t>(n);
  const std::vector<float> ones = std::vector<float>(n, 1);
  const std::vector<std::int64_t> lengths = std::vector<std::int64_t>(m, n / m);
  const std::vector<float> sums = std::vector<float>(m, static_cast<float>(n) / m);
};

TEST_F(direct_failures, in_any_member_of_a_reducer_reach_the_caller_and_lose_no_memory) {
  const auto check = [&](const auto& groups) {
    for (int member = 0; member < 4; ++member) {
      std::vector<float> out(m);
      std::atomic<std::int64_t> calls_left{INT64_MAX};
      const auto call = [&] { strew::reduce(policy(), ones, groups, out, brittle_sum{&calls_left, member}); };
      call();
      const std::int64_t calls = INT64_MAX - calls_left;
      for (const std::int64_t before : {std::int64_t{0}, calls / 2, calls - 1}) {
        calls_left = before;
        EXPECT_THROW(call(), std::domain_error) << "member " << member << " after " << before << " calls";
        EXPECT_EQ(meter.in_use, 0U);
      }
      calls_left = INT64_MAX;
      call();
      EXPECT_EQ(out, sums);
    }
  };
  check(strew::by_index(ids));
  check(strew::by_lengths(lengths));
}

TEST_F(direct_failures, of_the_allocator_in_conversions_and_keys) {
  std::vector<std::int64_t> counted(m);
  fail_each_request([&] { strew::lengths_from_sorted_index(policy(), ids, counted); });
  EXPECT_EQ(counted, lengths);

  std::int64_t keys = 0;
  fail_each_request([&] { keys = strew::make_plan(policy(), strew::by_key(ids)).group_count(); });
  EXPECT_EQ(keys, m);
}

TEST_F(direct_failures, of_the_allocator_leave_a_partial_result_as_it_was) {
  auto so_far = strew::make_partial<float>(strew::seq, {m});
  const auto holds = [&](std::int64_t batches) {
    std::vector<float> out(m);
    strew::finish(strew::seq, so_far, out);
    return out == std::vector<float>(m, static_cast<float>(batches) * sums[0]) && so_far.next_position() == batches * n;
  };
  for (const std::int64_t batches : {0, 1}) {
    fail_each_request([&] { strew::accumulate(policy(), ones, strew::by_lengths(lengths), so_far); },
                      [&] { return holds(batches); });
  }
  EXPECT_TRUE(holds(2));
}

TEST_F(direct_failures, of_the_allocator_in_a_compact_gradient) {
  const std::vector<std::int32_t> lookups(ids.begin(), ids.end());
  std::vector<std::int64_t> distinct(m);
  std::vector<float> rows(m);
  std::int64_t count[1] = {};
  fail_each_request([&] {
    strew::embedding_bag_backward(policy(), sums, lookups, strew::by_lengths(lengths), strew::none,
                                  strew::view(ones.data(), {m}), strew::compact(distinct, rows, count));
  });
  EXPECT_EQ(rows, sums);
}

TEST_F(direct_failures, of_the_allocator_leave_tables_and_their_states_as_they_were) {
  // The first table's look-ups are sorted by several threads, and its rows' gradients are cut.
  const std::vector<std::int64_t> bags{n - 2000, 1000, 1000};
  std::vector<float> weights(3 * m), squares(3 * m);
  const auto tables_in = [](std::vector<float>& all) {
    return strew::make_tables(strew::seq,
                              {strew::view(all.data(), {m}), strew::view(&all[m], {m}), strew::view(&all[2 * m], {m})});
  };
  const std::vector<float> zeros = weights;
  fail_each_request(
      [&] {
        strew::embedding_bags_update(policy(), tables_in(weights), ids, strew::by_lengths(bags),
                                     strew::view(ones.data(), {1, 3}), strew::adagrad(tables_in(squares), 1.0));
      },
      [&] { return weights == zeros && squares == zeros; });
  EXPECT_EQ(weights, (std::vector<float>{-1, -1, -1, 0, 0, -1, 0, 0, -1}));
  EXPECT_EQ(squares, (std::vector<float>{4e8F, 4e8F, 3.24e8F, 0, 0, 1e6F, 0, 0, 1e6F}));
}

}  // namespace
}  // namespace strew_test::stress
