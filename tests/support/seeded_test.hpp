#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "support/backend.hpp"
#include "support/random.hpp"

namespace strew_test {

// For random tests of one operation or routine, which are seeded by their names. The policies take turns.
template <class Verb>
class seeded_test : public testing::TestWithParam<const Verb*> {
 protected:
  void SetUp() override {
    for (const backend* policy : backends()) {
      if (const std::string reason = policy->unavailable(); !reason.empty()) GTEST_SKIP() << reason;
    }
  }

  static std::int64_t slowdown() { return backends()[0]->slowdown(); }
  static std::int64_t scaled(std::int64_t size) { return std::max<std::int64_t>(size / slowdown(), 1); }
  const backend& next_policy() { return *backends()[turn_++ % backends().size()]; }

  random_source random{testing::UnitTest::GetInstance()->current_test_info()->name()};

 private:
  std::size_t turn_ = to_size(random.between(0, 99));
};

}  // namespace strew_test
