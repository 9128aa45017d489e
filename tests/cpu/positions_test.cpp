#include <gtest/gtest.h>

#include <cstdint>

#include "cpu/backend.hpp"
#include "support/operation.hpp"

namespace strew_test {
namespace {

TEST(positions, have_64_bits) {
  constexpr std::int64_t far = std::int64_t{1} << 32;
  float item = 1;
  std::int64_t offsets[] = {far + 1, far + 100, far + 100};
  float largest[2] = {};
  std::int64_t positions[2] = {};
  find_operation("argmax_float")
      .run(cpu_backend::par(), {{&item, {far + 200}, {0}},
                                {group_kind::offsets, {offsets, {3}, {1}}},
                                {{largest, {2}, {1}}, {positions, {2}, {1}}},
                                {}});
  EXPECT_EQ(positions[0], far + 1);
  EXPECT_EQ(positions[1], far + 200);
}

}  // namespace
}  // namespace strew_test
