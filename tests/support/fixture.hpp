#pragma once

#include <gtest/gtest.h>

#include <string>

#include "support/backend.hpp"

namespace strew_test {

// Runs each test once for each policy, and skips those that this machine cannot run.
class policy_test : public testing::TestWithParam<const backend*> {
 protected:
  void SetUp() override {
    if (const std::string reason = where().unavailable(); !reason.empty()) GTEST_SKIP() << reason;
  }

  static const backend& where() { return *GetParam(); }
};

}  // namespace strew_test

#define STREW_FOR_EACH_POLICY(fixture)                                           \
  INSTANTIATE_TEST_SUITE_P(, fixture, testing::ValuesIn(strew_test::backends()), \
                           [](const auto& test) { return test.param->name(); })
