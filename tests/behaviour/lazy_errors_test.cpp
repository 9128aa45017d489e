// What lazy items add to the ways in which a call can be wrong.

#include <cstdint>
#include <string>
#include <vector>

#include "behaviour/lazy_call.hpp"

namespace strew_test {
namespace {

using std::int32_t, std::int64_t;

class lazy_errors : public lazy_call_test {
 protected:
  // Also with old values, which must stay.
  static testing::AssertionResult is_refused(const attempt& call, int64_t position, const fragments& expected) {
    const std::vector<number> old = call.out().values;
    for (const attempt& keeping : {call.with(&raw_options::include_self), call.with(&raw_options::keep_empty)}) {
      testing::AssertionResult result = throws_index_error(keeping, position, expected);
      if (result && where().stops_at_bad_ids()) result = identical(keeping.out(), old);
      if (!result) return result << " (with old values)";
    }
    return throws_index_error(call, position, expected);
  }

  // Of a table of three rows of ones.
  static raw_items rows(const reals& ids, int64_t width = 2) {
    return gathered(filled<float>({3, width}, 1), array<int64_t>(ids));
  }
  static raw_view ones(const shape& extents) { return filled<float>(extents, 1); }
  static raw_groups in_two() { return by(group_kind::index, {0, 1, 0, 1}); }
};

STREW_FOR_EACH_POLICY(lazy_errors);

// Following most of these ids would crash.
TEST_P(lazy_errors, an_id_outside_the_table_is_named_or_skipped) {
  for (const double bad : {3.0, -1.0, 0x1p32, 0x1p32 + 1, 0x1p40, -0x1p63}) {
    for (const int64_t width : {1, 20}) {
      const raw_items items = rows({0, 2, bad, 7}, width);
      const raw_items scaled = weighted(items, ones({4}));
      const shape out{2, width};
      const std::string entry = "ids[2] = " + std::to_string(static_cast<int64_t>(bad));
      reals first_bag_only(to_size(width), 2);
      first_bag_only.resize(to_size(2 * width), 0);
      for (const attempt& call :
           {attempt("bag_sum", {items}, by(group_kind::offsets, {0, 2, 4}), out),
            attempt("sparse_segment_sum", {items}, by(group_kind::sorted_index, {0, 0, 1, 1}), out),
            attempt("message_sum", {scaled}, by(group_kind::index, {0, 0, 1, 1}), out)}) {
        EXPECT_TRUE(is_refused(call, 2, {entry, "[0, 3)"}));
        EXPECT_TRUE(call.with(&raw_options::skip_out_of_range).gives(first_bag_only));
      }
    }
  }
}

TEST_P(lazy_errors, the_first_bad_id_among_many_is_named) {
  const int64_t n = 200'000 / where().slowdown();
  reals ids(to_size(n), 1);
  for (const int64_t at : {n - 1, n / 2 + 1, n / 3}) {
    ids[to_size(at)] = 5;
    for (const int64_t width : {1, 2}) {
      const attempt call("bag_sum", {rows(ids, width)}, by(group_kind::starts, {0, 7}), {2, width});
      EXPECT_TRUE(is_refused(call, at, {"ids", "5"}));
    }
  }
}

TEST_P(lazy_errors, ids_of_rank_2_are_named_in_row_major_order) {
  const tensor<number> ids{{2, 3}, {0, 1, 9, 8, 1, 0}};
  for (const layout style : writable_layouts) {
    const raw_items items = gathered(ones({3, 2}), placed(where(), element_type_of<int64_t>(), ids, style));
    EXPECT_TRUE(is_refused({"bag_sum", {items}, {group_kind::size, {}, 3}, {2, 2}}, 2, {"ids[2] = 9"}));
  }
}

TEST_P(lazy_errors, a_bad_id_counts_in_no_bag_and_beside_padding_and_without_a_table) {
  const raw_groups bag = by(group_kind::offsets, {0, 2});
  EXPECT_TRUE(is_refused({"bag_sum", {rows({0, 1, 3})}, bag, {1, 2}}, 2, {"ids[2] = 3"}));
  EXPECT_TRUE(is_refused({"bag_count", {rows({0, 3})}, bag, {1, 2}}, 1, {"ids[1] = 3"}));
  const raw_items padded = gathered(ones({3, 2}), array<int64_t>({-1, -2}), /*padding=*/-1);
  EXPECT_TRUE(is_refused({"bag_sum", {padded}, bag, {1, 2}}, 1, {"ids[1] = -2"}));
  const raw_items of_nothing = gathered(ones({0, 2}), array<int64_t>({0, 0}));
  EXPECT_TRUE(is_refused({"bag_sum", {of_nothing}, bag, {1, 2}}, 0, {"ids[0] = 0", "[0, 0)"}));
}

TEST_P(lazy_errors, a_bad_id_is_found_before_anything_is_written) {
  for (const int64_t width : {1, 16}) {
    const attempt call("bag_sum", {rows({0, 1, 2, 3}, width)}, by(group_kind::offsets, {0, 2, 4}), {2, width});
    const std::vector<number> old = call.out().values;
    EXPECT_TRUE(throws_index_error(call, 3, {"ids[3] = 3"}));
    if (!where().stops_at_bad_ids()) continue;
    EXPECT_TRUE(identical(call.out(), old));
  }
}

TEST_P(lazy_errors, a_bad_id_is_found_where_no_group_leads_to_it) {
  for (const int64_t width : {1, 16}) {
    const raw_items items = rows({3, 1, 2, 0}, width);
    const fragments entry{"ids[0] = 3"};
    EXPECT_TRUE(is_refused({"bag_sum", {items}, by(group_kind::offsets, {1, 4}), {1, width}}, 0, entry));
    EXPECT_TRUE(is_refused({"bag_sum", {items}, by(group_kind::starts, {1}), {1, width}}, 0, entry));
    EXPECT_TRUE(is_refused({"bag_sum", {items}, by(group_kind::offsets, {0}), {0, width}}, 0, entry));

    raw_groups index = by(group_kind::index, {-1, 0, 1, 1});
    index.padding = -1;
    EXPECT_TRUE(is_refused({"message_sum", {weighted(items, ones({4}))}, index, {2, width}}, 0, entry));
    const raw_items for_a_plan = weighted(items, filled<double>({4}, 1));
    for (const int64_t groups : {2, 9}) {  // A plan keeps offsets for few, and ids for many.
      index.count = groups;
      EXPECT_TRUE(is_refused({"weighted_scatter_weighted_sqrt_n", {for_a_plan}, index, {groups, width}}, 0, entry));
    }
  }
  EXPECT_TRUE(is_refused({"bag_sum", {rows({0, 3}, 0)}, by(group_kind::offsets, {0, 2}), {1, 0}}, 1, {"ids[1] = 3"}));
}

TEST_P(lazy_errors, ids_are_checked_on_both_sides_and_at_every_depth) {
  const raw_items good = rows({0, 1, 2, 0});
  EXPECT_TRUE(is_refused({"message_sum", {weighted(good, ones({4}))}, by(group_kind::index, {0, 2, 0, 1}), {2, 2}}, 1,
                         {"index[1] = 2"}));

  const raw_items inner = gathered(filled<std::int8_t>({3}, 1), array<std::uint8_t>({0, 200}));
  const raw_items nested{array<int32_t>({0, 0, 0, 0}), {weighted(inner, filled<std::int8_t>({2}, 1))}};
  EXPECT_TRUE(is_refused({"nested_last_int8", {nested}, in_two(), {2}}, 1, {"ids[1] = 200"}));

  const raw_items pair = transformed({good, expanded(ones({2, 2}), by(group_kind::index, {0, 1, 1, 2}))});
  EXPECT_TRUE(is_refused({"transformed_pair_max_or_minus_one", {pair}, in_two(), {2, 2}}, 3, {"index[3] = 2"}));

  const raw_groups unsorted{group_kind::offsets, array<int64_t>({0, 3, 2, 4})};
  const raw_items by_bad_offsets = transformed({expanded(filled<strew::half>({3}, 1), unsorted)});
  EXPECT_TRUE(is_refused({"transformed_expanded_sum", {by_bad_offsets}, {group_kind::size, {}, 2}, {2}}, 2,
                         {"offsets[2] = 2"}));

  const raw_items bad = rows({0, 1, 2, 4});
  EXPECT_TRUE(throws_index_error(attempt("dot_float", {good, bad}, {}, {4}), 3, {"ids[3] = 4"}));
  EXPECT_TRUE(throws_index_error(attempt("dot_float", {bad, good}, {}, {4}), 3, {"ids[3] = 4"}));
}

TEST_P(lazy_errors, a_padded_index_forgives_only_its_padding) {
  raw_groups index = by(group_kind::index, {-1, 0, -2, 1});
  index.padding = -1;
  const raw_items items = weighted(rows({0, 1, 2, 0}), ones({4}));
  EXPECT_TRUE(is_refused({"message_sum", {items}, index, {2, 2}}, 2, {"index[2] = -2"}));
  index.count = 2;
  const raw_items for_a_plan = weighted(rows({0, 1, 2, 0}), filled<double>({4}, 1));
  EXPECT_TRUE(is_refused({"weighted_scatter_weighted_sqrt_n", {for_a_plan}, index, {2, 2}}, 2, {"index[2] = -2"}));
}

TEST_P(lazy_errors, shapes_of_ids_and_weights) {
  const raw_items items = rows({0, 1, 2, 0});
  const auto message = [](const raw_items& inner, const shape& weights, const shape& out) {
    return attempt("message_sum", {weighted(inner, ones(weights))}, in_two(), out);
  };
  EXPECT_TRUE(throws_shape_error(message(items, {3}, {2, 2}), {"weights", "3", "4"}));
  EXPECT_TRUE(throws_shape_error(message(items, {4, 3}, {2, 2}), {"weights", "[4, 3]", "[4, 2]"}));
  EXPECT_TRUE(throws_shape_error(message(items, {4, 2, 1}, {2, 2}), {"weights", "[4, 2, 1]"}));
  EXPECT_TRUE(throws_shape_error(message(items, {4}, {2, 3}), {"out", "[2, 3]", "[4, 2]"}));
  EXPECT_TRUE(throws_shape_error(message(rows({0, 1, 2}), {3}, {2, 2}), {"index", "4", "3"}));
  EXPECT_TRUE(throws_shape_error(attempt("bag_sum", {items}, {group_kind::size, {}, 3}, {2, 2}), {"by_size", "4"}));

  const raw_view cube =
      placed(where(), element_type_of<int64_t>(), tensor<number>::filled({2, 2, 2}, 0), layout::transposed);
  EXPECT_TRUE(throws_shape_error(attempt("bag_sum", {gathered(ones({3}), cube)}, by(group_kind::starts, {0}), {1}),
                                 {"ids", "[2, 2, 2]", "matrix"}));
}

TEST_P(lazy_errors, shapes_of_weighted_scatter) {
  const auto scatter = [](const shape& weights, const shape& out) {
    return attempt("weighted_scatter_mean", {weighted({ones({4, 5})}, ones(weights))}, in_two(), out);
  };
  EXPECT_TRUE(throws_shape_error(scatter({4, 3}, {3, 2, 5}), {"weights", "[4, 3]", "[t, n]"}));
  EXPECT_TRUE(throws_shape_error(scatter({1, 3, 4}, {3, 2, 5}), {"weights", "[1, 3, 4]"}));
  EXPECT_TRUE(throws_shape_error(scatter({3, 4}, {2, 2, 5}), {"out", "[2, 2, 5]"}));
  EXPECT_TRUE(throws_shape_error(scatter({3, 4}, {2, 5}), {"out", "[2, 5]"}));
}

TEST_P(lazy_errors, shapes_of_transformed_items) {
  const auto pair = [](const shape& per_group, const reals& index) {
    const raw_items items = transformed({rows({0, 1, 2, 0}), expanded(ones(per_group), by(group_kind::index, index))});
    return attempt("transformed_pair_max_or_minus_one", {items}, in_two(), {2, 2});
  };
  EXPECT_TRUE(throws_shape_error(pair({1, 3}, {0, 0, 0, 0}), {"[4, 2]", "[4, 3]"}));
  EXPECT_TRUE(throws_shape_error(pair({1, 3, 2}, {0, 0, 0, 0}), {"[4, 2]", "[4, 3, 2]", "from the left"}));
  EXPECT_TRUE(throws_shape_error(pair({1, 2}, {0}), {"index", "1", "4"}));
}

TEST_P(lazy_errors, shapes_of_dot) {
  const raw_items items = rows({0, 1, 2, 0});
  EXPECT_TRUE(throws_shape_error(attempt("dot_float", {items, rows({0, 1})}, {}, {4}), {"ids", "2", "4"}));
  EXPECT_TRUE(throws_shape_error(attempt("dot_float", {items, rows({0, 1, 2, 0}, 3)}, {}, {4}), {"[4, 2]", "[4, 3]"}));
  EXPECT_TRUE(throws_shape_error(attempt("dot_float", {items, items}, {}, {3}), {"out", "[3]"}));
  attempt along_columns("dot_float", {items, items}, {}, {4});
  along_columns.arguments.options.dim = -1;
  EXPECT_TRUE(throws_shape_error(along_columns, {"dim", "sums over"}));
}

TEST_P(lazy_errors, shapes_of_a_quantised_table) {
  const auto bag = [](const shape& bytes, layout style, int64_t width) {
    raw_items table{placed(where(), element_type_of<std::uint8_t>(), tensor<number>::filled(bytes, 0), style)};
    table.width = width;
    const raw_items items = weighted({array<int32_t>({0, 1}), {table}}, ones({2}));
    return attempt("weighted_bag_sum_quantized4", {items}, by(group_kind::starts, {0}), {1, 3});
  };
  EXPECT_TRUE(bag({2, 6}, layout::dense, 3).gives({0, 0, 0}));
  EXPECT_TRUE(throws_shape_error(bag({2, 5}, layout::dense, 3), {"2 rows of 6 bytes"}));
  EXPECT_TRUE(throws_shape_error(bag({2, 6}, layout::padded, 3), {"without gaps"}));
  EXPECT_TRUE(throws_shape_error(bag({2, 6}, layout::dense, -1), {"width", "-1"}));
  attempt along_columns = bag({2, 6}, layout::dense, 3);
  along_columns.arguments.options.dim = 1;
  EXPECT_TRUE(throws_shape_error(along_columns, {"dim", "quantised"}));
}

TEST_P(lazy_errors, out_may_not_overlap_any_array_of_the_items) {
  const auto onto = [](attempt call, const raw_view& input) {
    call.arguments.outs[0].data = input.data;
    return call;
  };
  const raw_items items = rows({0, 1, 2, 0});
  const raw_items scaled = weighted(items, ones({4}));
  const attempt message("message_sum", {scaled}, in_two(), {2, 2});
  EXPECT_TRUE(throws_shape_error(onto(message, items.inputs[0].array), {"out overlaps table"}));
  EXPECT_TRUE(throws_shape_error(onto(message, items.array), {"out overlaps ids"}));
  EXPECT_TRUE(throws_shape_error(onto(message, scaled.array), {"out overlaps weights"}));

  const raw_items per_group = expanded(ones({2, 2}), in_two());
  const attempt pair("transformed_pair_max_or_minus_one", {transformed({items, per_group})}, in_two(), {2, 2});
  EXPECT_TRUE(throws_shape_error(onto(pair, per_group.inputs[0].array), {"out overlaps per_group"}));
  EXPECT_TRUE(throws_shape_error(onto(pair, per_group.groups.entries), {"out overlaps index"}));

  const attempt dot("dot_float", {rows({0, 0, 0, 0}), items}, {}, {4});
  EXPECT_TRUE(throws_shape_error(onto(dot, items.inputs[0].array), {"out overlaps table"}));

  raw_items table{filled<std::uint8_t>({4, 5}, 0)};
  table.width = 2;
  const attempt bag("weighted_bag_sum_quantized4", {weighted({array<int32_t>({0}), {table}}, ones({1}))},
                    by(group_kind::starts, {0}), {1, 2});
  EXPECT_TRUE(throws_shape_error(onto(bag, table.array), {"out overlaps table"}));
}

}  // namespace
}  // namespace strew_test
