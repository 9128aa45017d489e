// Built under each of the macros that limit the choice of kernels.

#include <gtest/gtest.h>

#include <string>

#include "strew/strew.hpp"

namespace {

std::string best_allowed() {
#if defined(STREW_NO_SIMD)
  return "scalar";
#elif defined(__x86_64__) && defined(STREW_NO_DISPATCH) && !defined(__AVX2__)
  return "sse2";
#elif defined(__x86_64__)
  return __builtin_cpu_supports("avx2") ? "avx2" : "sse2";
#elif defined(__aarch64__)
  return "neon";
#else
  return "generic";
#endif
}

TEST(instruction_set, is_the_best_that_the_machine_and_the_macros_allow) {
  EXPECT_EQ(strew::instruction_set(), best_allowed());
}

}  // namespace
