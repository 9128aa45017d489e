#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "behaviour/numerics/support/random_exercise.hpp"
#include "support/seeded_test.hpp"

namespace strew_test::numerics {

class routine_test : public seeded_test<routine> {
 protected:
  static const routine& verb() { return *GetParam(); }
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
