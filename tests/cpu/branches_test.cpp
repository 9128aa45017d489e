// A user's function with a branch, whose vector kernels GCC compiles with flags of their own. This file has -O2,
// -ffp-contract=off and -fwrapv.

#include <gtest/gtest.h>

#include <cfenv>
#include <cstdint>
#include <limits>
#include <vector>

#include "strew/strew.hpp"

namespace strew_test {

// GCC compiles a template later than a lambda. The test inlines_a_users_function looks for what is left of this one.
struct relu_of_sum {
  template <class T>
  T operator()(T a, T b) const {
    return a + b < 0 ? T{0} : a + b;
  }
};

namespace {

constexpr std::int64_t n = 6;
constexpr std::int64_t width = 32;
using floats = std::vector<float>;

// Rows whose even and odd columns hold those values.
template <class T>
std::vector<T> rows_of(T even, T odd, std::int64_t count = n) {
  std::vector<T> values(static_cast<std::size_t>(count * width), even);
  for (std::size_t k = 1; k < values.size(); k += 2) values[k] = odd;
  return values;
}

template <class F, class T>
floats row_sums(F f, const std::vector<T>& a, const std::vector<T>& b) {
  const floats ones = rows_of(1.0F, 1.0F);
  floats sums(n);
  strew::dot(strew::seq, strew::transformed(f, strew::view(a, {n, width}), strew::view(b, {n, width})),
             strew::view(ones, {n, width}), sums);
  return sums;
}

#if defined(__GLIBC__) && !defined(__clang__)  // Clang assumes that nothing traps, in any code.
class unmasked_traps {
 public:
  unmasked_traps() {
    std::feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_DIVBYZERO | FE_INVALID);
  }
  ~unmasked_traps() { fedisableexcept(FE_DIVBYZERO | FE_INVALID); }
};

TEST(branches, still_guard_a_division_where_traps_are_unmasked) {
  const auto ratio = [](float a, float b) { return b != 0 ? a / b : 1.0F; };
  const floats a = rows_of(6.0F, 6.0F);
  const floats b = rows_of(2.0F, 0.0F);
  const auto expect_results = [&] {
    EXPECT_EQ(row_sums(ratio, a, b), floats(n, 2 * width));
    floats totals(width);
    strew::reduce(strew::seq, strew::transformed(ratio, strew::view(a, {n, width}), strew::view(b, {n, width})),
                  strew::by_size(n), strew::view(totals, {1, width}));
    EXPECT_EQ(totals, rows_of(3.0F * n, 1.0F * n, 1));
  };
  expect_results();
  const unmasked_traps scope;
  expect_results();
}
#endif

TEST(branches, keep_the_other_flags_of_their_file) {
  constexpr float near_one = 1 + 0x1p-13F;  // Its square rounds to 1 + 0x1p-12.
  const auto unfused = [](float a, float b) { return b > 0 ? a * a - b : b; };
  EXPECT_EQ(row_sums(unfused, rows_of(near_one, near_one), rows_of(1 + 0x1p-12F, 0.0F)), floats(n, 0));

  const auto wraps = [](int a, int b) { return a + 1 < a ? 0.5F * static_cast<float>(b) : 0.0F; };
  EXPECT_EQ(row_sums(wraps, rows_of(std::numeric_limits<int>::max(), 0), rows_of(4, 4)), floats(n, width));
}

TEST(branches, may_be_in_a_template) {
  EXPECT_EQ(row_sums(relu_of_sum{}, rows_of(1.0F, -3.0F), rows_of(1.0F, 1.0F)), floats(n, width));
}

}  // namespace
}  // namespace strew_test
