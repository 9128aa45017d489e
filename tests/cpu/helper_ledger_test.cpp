// When `par` calls its helpers, by a clock that the test sets.

#include "strew/cpu/runtime/helper_ledger.hpp"

#include <gtest/gtest.h>

#include <cstdint>

namespace strew_test {
namespace {

class helper_ledger : public testing::Test {
 protected:
  static constexpr std::int64_t us = 1000;
  static constexpr std::int64_t ms = 1000 * us;

  // How many calls run alone before one is shared, or `most`.
  int calls_alone(std::int64_t length, std::int64_t gap, int most = 1000) {
    int calls = 0;
    for (now += gap; calls < most && length < ledger.least_work(now); ++calls, now += length + gap)
      ledger.note_alone(now, now + length);
    return calls;
  }

  void share(std::int64_t saved) { ledger.note_shared(now += 10 * us, saved); }

  strew::detail::cpu::helper_ledger ledger;
  std::int64_t now = 0;
};

TEST_F(helper_ledger, asks_most_work_of_helpers_that_have_ended_and_none_of_those_that_spin) {
  const std::int64_t to_start = ledger.least_work(now);
  share(0);
  EXPECT_EQ(ledger.least_work(now + us), 0);
  EXPECT_GT(ledger.least_work(now + 3 * ms), 50 * us);
  EXPECT_LT(ledger.least_work(now + 3 * ms), to_start);
  EXPECT_EQ(ledger.least_work(now + 2000 * ms), to_start);
}

TEST_F(helper_ledger, shares_short_calls_only_in_a_series) {
  EXPECT_EQ(calls_alone(20 * us, 3 * ms), 1000);
  const int calls = calls_alone(20 * us, us);
  EXPECT_GT(calls, 1);
  EXPECT_LT(calls, 10);
}

TEST_F(helper_ledger, spares_lone_calls_of_a_size_that_was_short_the_cutting) {
  constexpr std::int64_t bytes = 1 << 20;
  EXPECT_EQ(ledger.open_call(0), 0);
  ledger.note_alone(0, 20 * us, bytes);
  EXPECT_EQ(ledger.open_call(3 * ms), bytes);
  EXPECT_EQ(ledger.open_call(3 * ms + 25 * us), 0) << "a series may have begun";
  EXPECT_EQ(ledger.open_call(500 * ms), 0) << "the pace is taken anew";
  ledger.note_alone(500 * ms, 500 * ms + 300 * us, bytes);
  EXPECT_EQ(ledger.open_call(503 * ms), 0);
}

TEST_F(helper_ledger, starts_helpers_for_middling_calls_only_if_they_recur) {
  EXPECT_EQ(calls_alone(300 * us, 2000 * ms), 1000);
  EXPECT_LT(calls_alone(300 * us, 3 * ms), 5);
}

TEST_F(helper_ledger, rests_helpers_that_lose_time_but_not_for_long_calls) {
  share(-4 * ms);
  EXPECT_EQ(calls_alone(100 * ms, us), 0);
  const int calls = calls_alone(ms, us);
  EXPECT_GT(calls, 100);
  EXPECT_LT(calls, 1000);
}

TEST_F(helper_ledger, forgives_one_loss_after_many_savings) {
  for (int call = 0; call < 1000; ++call) share(20 * us);
  share(-4 * ms);
  EXPECT_EQ(ledger.least_work(now), 0);
  share(-8 * ms);
  EXPECT_GT(ledger.least_work(now), ms);
}

}  // namespace
}  // namespace strew_test
