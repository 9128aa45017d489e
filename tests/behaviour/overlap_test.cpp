// An output may not overlap an input, another output or itself. Arrays that only interleave are fine.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/assertions.hpp"
#include "support/buffer.hpp"
#include "support/fixture.hpp"

namespace strew_test {
namespace {

// Every argument is a window on one block of zeros, which are valid as items and as ids.
class overlap : public policy_test {
 protected:
  void SetUp() override {
    policy_test::SetUp();
    if (!IsSkipped()) block_.emplace(where(), std::vector<float>(1000));
  }

  raw_view at(std::int64_t offset, const shape& extents, const shape& strides) const {
    return {block_->data() + offset, extents, strides};
  }
  raw_view at(std::int64_t offset, const shape& extents) const {
    return at(offset, extents, row_major_strides(extents));
  }

  // Four items into four groups. Ids and positions take two floats' room each.
  std::function<void()> call(const std::string& name, const raw_view& input, const std::vector<raw_view>& outs,
                             std::int64_t ids_at = 900) const {
    const raw_call arguments{input, {group_kind::index, at(ids_at, {4})}, outs, {}};
    return [name, arguments] { find_operation(name).run(where(), arguments); };
  }

 private:
  std::optional<buffer<float>> block_;
};

STREW_FOR_EACH_POLICY(overlap);

TEST_P(overlap, with_the_input) {
  for (const char* name : {"sum_float", "gather_float"}) {
    for (const std::int64_t out_at : {100, 89, 111}) {
      EXPECT_TRUE(throws_shape_error(call(name, at(100, {4, 3}), {at(out_at, {4, 3})}), {"out", "overlap"}));
    }
    EXPECT_TRUE(throws_shape_error(call(name, at(100, {4}), {at(106, {4}, {-1})}), {"out", "overlap"}));
    EXPECT_TRUE(throws_shape_error(call(name, at(0, {4, 3}, {8, 1}), {at(2, {4, 3}, {8, 1})}), {"out", "overlap"}));
    EXPECT_TRUE(throws_shape_error(call(name, at(0, {4, 3}, {8, 1}), {at(6, {4, 3}, {8, 1})}), {"out", "overlap"}));
  }
}

TEST_P(overlap, with_the_ids) {
  EXPECT_TRUE(throws_shape_error(call("sum_float", at(0, {4}), {at(107, {4})}, 100), {"out", "overlap", "index"}));
}

TEST_P(overlap, with_itself) {
  for (const shape& strides : {shape{0, 1}, shape{3, 0}, shape{2, 1}, shape{1, 3}, shape{-2, 1}}) {
    EXPECT_TRUE(throws_shape_error(call("sum_float", at(0, {4, 3}), {at(100, {4, 3}, strides)}), {"out", "overlap"}));
  }
}

TEST_P(overlap, of_two_outputs) {
  EXPECT_TRUE(throws_shape_error(call("argmax_float", at(0, {4}), {at(107, {4}), at(100, {4})}), {"out", "overlap"}));
  EXPECT_TRUE(throws_shape_error(call("argmax_float", at(0, {4}), {at(100, {4}), at(2, {4})}), {"out", "overlap"}));
}

TEST_P(overlap, neighbours_are_accepted) {
  EXPECT_NO_THROW(call("sum_float", at(100, {4, 3}), {at(112, {4, 3})})());
  EXPECT_NO_THROW(call("sum_float", at(100, {4, 3}), {at(88, {4, 3})})());
  EXPECT_NO_THROW(call("sum_float", at(100, {4}), {at(107, {4}, {-1})})());
  EXPECT_NO_THROW(call("sum_float", at(0, {4}), {at(108, {4})}, 100)());
}

TEST_P(overlap, disjoint_columns_of_one_array_are_accepted) {
  EXPECT_NO_THROW(call("sum_float", at(0, {4, 3}, {8, 1}), {at(3, {4, 3}, {8, 1})})());
  EXPECT_NO_THROW(call("sum_float", at(5, {4, 3}, {8, 1}), {at(0, {4, 3}, {8, 1})})());
  EXPECT_NO_THROW(call("gather_float", at(0, {4}, {2}), {at(1, {4}, {2})})());
}

TEST_P(overlap, views_without_elements_overlap_nothing) {
  EXPECT_NO_THROW(call("sum_float", at(0, {4, 0}), {at(0, {4, 0})}, 0)());
}

}  // namespace
}  // namespace strew_test
