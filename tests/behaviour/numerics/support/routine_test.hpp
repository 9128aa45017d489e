#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "behaviour/numerics/support/random_exercise.hpp"

namespace strew_test::numerics {

// For seeded tests of one routine. The policies take turns.
class routine_test : public testing::TestWithParam<const routine*> {
 protected:
  void SetUp() override {
    if (const std::string reason = backends()[0]->unavailable(); !reason.empty()) GTEST_SKIP() << reason;
  }

  static const routine& verb() { return *GetParam(); }
  static std::int64_t scaled(std::int64_t size) { return std::max<std::int64_t>(size / backends()[0]->slowdown(), 1); }

  const backend& next_policy() { return *backends()[turn_++ % backends().size()]; }

  random_source random{testing::UnitTest::GetInstance()->current_test_info()->name()};

 private:
  std::size_t turn_ = to_size(random.between(0, 99));
};

template <class Predicate>
std::vector<const routine*> routines_where(Predicate holds) {
  std::vector<const routine*> chosen;
  for (const routine& each : routines()) {
    if (holds(each)) chosen.push_back(&each);
  }
  return chosen;
}

}  // namespace strew_test::numerics

// The condition is about `each`.
#define STREW_FOR_ROUTINES(fixture, condition)                                                                      \
  INSTANTIATE_TEST_SUITE_P(                                                                                         \
      , fixture, testing::ValuesIn(routines_where([]([[maybe_unused]] const routine& each) { return condition; })), \
      [](const auto& test) { return test.param->name; })
