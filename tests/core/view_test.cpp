#include "strew/core/view.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "core/has_shape.hpp"
#include "support/assertions.hpp"
#include "support/fake_mdspan.hpp"

namespace strew_test {
namespace {

TEST(view, is_row_major_without_strides) {
  std::vector<float> data(24);
  EXPECT_TRUE(has_shape(strew::view(data.data(), {2, 3, 4}), {2, 3, 4}, {12, 4, 1}));
  EXPECT_TRUE(has_shape(strew::view(data, {6, 4}), {6, 4}, {4, 1}));
  EXPECT_EQ(strew::view(data, {6, 4}).data(), data.data());
  EXPECT_EQ(strew::view(data, {2, 1, 1, 3, 1, 1, 4, 1}).rank(), 8);
}

TEST(view, takes_mixed_integer_types_and_ranges) {
  float element = 0;
  const std::size_t n = std::size_t{1} << 33;
  const short d = 3;
  EXPECT_TRUE(has_shape(strew::view(&element, {n, d}, {0U, -1L}), {std::int64_t{1} << 33, 3}, {0, -1}));
  EXPECT_TRUE(has_shape(strew::view(&element, std::vector<int>{2, 3}, std::array<long, 2>{0, 0}), {2, 3}, {0, 0}));
}

TEST(view, of_a_container_has_rank_one) {
  const std::vector<int> vector(5);
  std::array<double, 3> array{};
  bool plain[4] = {};
  static_assert(std::is_same_v<decltype(strew::view(vector).data()), const int*>);
  static_assert(std::is_same_v<decltype(strew::view(array).data()), double*>);
  EXPECT_TRUE(has_shape(strew::view(vector), {5}, {1}));
  EXPECT_TRUE(has_shape(strew::view(array), {3}, {1}));
  EXPECT_TRUE(has_shape(strew::view(plain), {4}, {1}));
}

TEST(view, of_an_mdspan_has_its_shape) {
  float data[12] = {};
  const strew::view view(fake_mdspan<float>{data, {3, 4}, {1, 3}});
  EXPECT_TRUE(has_shape(view, {3, 4}, {1, 3}));
  EXPECT_EQ(view.data(), data);
}

TEST(view, converts_to_const_but_not_back) {
  static_assert(!std::is_convertible_v<strew::view<const float>, strew::view<float>>);
  std::vector<float> data(6);
  const strew::view<const float> view = strew::view(data, {2, 3});
  EXPECT_TRUE(has_shape(view, {2, 3}, {3, 1}));
}

TEST(view, may_be_empty_and_null) {
  EXPECT_EQ(strew::view(static_cast<float*>(nullptr), {0, 3}).extent(1), 3);
  EXPECT_TRUE(throws_shape_error([] { strew::view(static_cast<float*>(nullptr), {2, 3}); }, {"null"}));
}

TEST(view, checks_its_container) {
  std::vector<float> data(13);
  EXPECT_TRUE(throws_shape_error([&] { strew::view(data, {3, 4}); }, {"3", "4", "13"}));
  EXPECT_TRUE(throws_shape_error([&] { strew::view(data, {3, 5}); }, {"3", "5", "13"}));
  EXPECT_TRUE(has_shape(strew::view(data, {3, 3}, {5, 1}), {3, 3}, {5, 1}));
  EXPECT_TRUE(throws_shape_error([&] { strew::view(data, {3, 4}, {5, 1}); }, {"13"}));
  EXPECT_TRUE(throws_shape_error([&] { strew::view(data, {3}, {-1}); }, {"-1"}));
}

TEST(view, refuses_bad_ranks_and_extents) {
  float element = 0;
  EXPECT_TRUE(throws_shape_error([&] { strew::view(&element, shape{}); }, {"rank", "0"}));
  EXPECT_TRUE(throws_shape_error([&] { strew::view(&element, shape(9, 1)); }, {"rank", "9", "8"}));
  EXPECT_TRUE(throws_shape_error([&] { strew::view(&element, {1, -4}); }, {"-4"}));
  EXPECT_TRUE(throws_shape_error([&] { strew::view(&element, {1, 1}, {1}); }, {"strides"}));
  EXPECT_TRUE(throws_shape_error([&] { strew::view(&element, {1}).extent(1); }, {"axis"}));
}

TEST(view, refuses_sizes_that_overflow) {
  float element = 0;
  constexpr std::int64_t big = std::int64_t{1} << 32;
  EXPECT_THROW(strew::view(&element, {big, big}), strew::shape_error);
  EXPECT_THROW(strew::view(&element, {big, big}, {0, 0}), strew::shape_error);
  EXPECT_THROW(strew::view(&element, {big}, {big}), strew::shape_error);
  EXPECT_THROW(strew::view(&element, {2}, {INT64_MIN}), strew::shape_error);
  EXPECT_THROW(strew::view(&element, {INT64_MAX / 2}), strew::shape_error);  // Only in bytes.
  EXPECT_THROW(strew::view(&element, {UINT64_MAX}), strew::shape_error);
}

}  // namespace
}  // namespace strew_test
