// A pragma lets GCC regroup arithmetic, and unlike -ffast-math, defines no macro that would tell the library.

#include <gtest/gtest.h>

#include <cmath>

#if !defined(__clang__)
#pragma GCC optimize("Ofast")
#endif

#include "strew/core/exponential.hpp"

namespace {

template <class T>
void expect_exponentials() {
  for (const double given : {-0.3, -7.1, -50.3}) {
    const volatile auto x = static_cast<T>(given);
    EXPECT_NEAR(strew::detail::exponential<T>(x) / std::exp(x), 1, 1e-5) << given;
  }
}

TEST(regrouped_arithmetic, keeps_the_fraction_of_an_exponent) {
  expect_exponentials<float>();
  expect_exponentials<double>();
}

}  // namespace
