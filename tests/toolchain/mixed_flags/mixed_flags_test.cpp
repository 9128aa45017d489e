// Files built with different flags link into one program, and each keeps its own behaviour.

#include <gtest/gtest.h>

#include <vector>

#include "flavour.hpp"

#ifdef _OPENMP
#include <omp.h>

bool inside_openmp_region() { return omp_get_level() > 0; }

TEST(mixed_flags, only_the_file_built_with_openmp_uses_it) {
  EXPECT_TRUE(flavour::openmp().ran_under_openmp);
  EXPECT_FALSE(flavour::native().ran_under_openmp);
  EXPECT_FALSE(flavour::plain().ran_under_openmp);
}
#else
bool inside_openmp_region() { return false; }
#endif

TEST(mixed_flags, every_file_gets_the_right_result) {
  std::vector<float> expected(16, 1000);
  expected.resize(32, 24'000);
  for (const auto observe : {flavour::native, flavour::openmp, flavour::plain, flavour::scalar}) {
    EXPECT_EQ(observe().sums, expected);
  }
}

TEST(mixed_flags, only_the_file_built_without_vectors_goes_without) {
  EXPECT_EQ(flavour::scalar().instruction_set, "scalar");
  EXPECT_NE(flavour::plain().instruction_set, "scalar");
}
