// Each verb on real threads, beside another call, for ThreadSanitizer. cpu/threads_test.cpp nests calls and shares a
// plan.

#include <cstdint>
#include <thread>
#include <vector>

#include "cpu/backend.hpp"
#include "stress/support/subject.hpp"

namespace strew_test::stress {
namespace {

class races : public testing::TestWithParam<subject> {};

STREW_FOR_EACH_SUBJECT(races);

TEST_P(races, do_not_arise_within_or_between_calls) {
  const std::vector<outline> paths{rows(70'000, 40, 1, skew::hub),
                                   rows(40'000, 60'000, 1, skew::power_law),
                                   rows(6000, 9000, 17, skew::hub),
                                   {{300, 30, 9}, {300, 30, 1}, 1, 10}};
  const auto call_on = [&](int threads) {
    const cpu_backend policy = cpu_backend::threads(threads);
    random_source random(policy.name() + GetParam().name);
    for (const outline& sizes : paths) {
      EXPECT_TRUE(examine(random, GetParam(), sizes, random_wording(random, GetParam(), true), policy));
    }
  };
  std::thread other(call_on, 3);
  call_on(8);
  other.join();
}

}  // namespace
}  // namespace strew_test::stress
