// Files built with different flags link into one program, and each keeps its own behaviour.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "flavour.hpp"
#include "shared_code.hpp"

#ifdef _OPENMP
#include <omp.h>

bool inside_openmp_region() { return omp_get_level() > 0; }

TEST(mixed_flags, only_the_file_built_with_openmp_uses_it) {
  EXPECT_TRUE(flavour::openmp(1).ran_under_openmp);
  EXPECT_FALSE(flavour::native(1).ran_under_openmp);
  EXPECT_FALSE(flavour::plain(1).ran_under_openmp);
}
#else
bool inside_openmp_region() { return false; }
#endif

TEST(mixed_flags, every_file_gets_the_right_result) {
  std::vector<float> expected(16, 1000);
  expected.resize(32, 24'000);
  std::vector<float> gradient(400'000);
  std::fill_n(gradient.begin() + 1, 16, 1000);
  std::fill_n(gradient.begin() + 16'000, 16, 24'000);
  for (const auto observe : {flavour::fast_math, flavour::native, flavour::openmp, flavour::plain, flavour::scalar}) {
    const observations seen = observe(2);
    EXPECT_EQ(seen.sums, expected);
    EXPECT_FLOAT_EQ(seen.shares.front(), 1.0F / 1000);
    EXPECT_FLOAT_EQ(seen.shares.back(), 1.0F / 24'000);
    EXPECT_TRUE(seen.gradient == gradient);
  }
}

TEST(mixed_flags, a_file_built_with_fast_math_costs_no_other_its_nans) {
  for (const auto observe : {flavour::native, flavour::openmp, flavour::plain, flavour::scalar}) {
    EXPECT_EQ(observe(NAN).gradient[16], 1000);
  }
}

TEST(mixed_flags, a_file_built_with_fast_math_changes_no_others_quantised_scale) {
  for (int k = 1; k < 100; ++k) {
    const std::vector<float> row{0, 1, 0, static_cast<float>(k)};
    float scale = 0;
    std::memcpy(&scale, &plain::quantized(row)[4], sizeof scale);
    EXPECT_EQ(scale, row.back() / 255);
    EXPECT_EQ(lax::quantized(row)[3], 255);
  }
}

#ifdef __ELF__
TEST(mixed_flags, a_file_built_without_exceptions_costs_no_other_its_own) {
  EXPECT_EQ(lax::offsets({2, 3}), (std::vector<int>{0, 2, 5}));
  EXPECT_THROW(plain::offsets({2, 3, 4}), std::runtime_error);
  EXPECT_THROW(plain::offsets({2, -3}), std::runtime_error);
  EXPECT_THROW(plain::quantized({1, 2}), std::runtime_error);
}
#endif

TEST(mixed_flags, only_the_file_built_without_vectors_goes_without) {
  EXPECT_EQ(flavour::scalar(1).instruction_set, "scalar");
  EXPECT_NE(flavour::plain(1).instruction_set, "scalar");
}
