#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "support/backend.hpp"
#include "support/operation.hpp"

namespace strew_test {

// For seeded tests of one operation under all policies of a back end.
class property_test : public testing::TestWithParam<const operation*> {
 protected:
  void SetUp() override {
    for (const backend* policy : backends()) {
      if (const std::string reason = policy->unavailable(); !reason.empty()) GTEST_SKIP() << reason;
    }
  }

  static const operation& op() { return *GetParam(); }
  static std::int64_t slowdown() { return backends()[0]->slowdown(); }
  static std::int64_t scaled(std::int64_t size) { return std::max<std::int64_t>(size / slowdown(), 1); }
};

}  // namespace strew_test
