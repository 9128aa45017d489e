// Nodes of lazy items that no back end knows. Each follows items/node.hpp, and so runs on all of them.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "support/direct_test.hpp"

namespace strew::detail::example {

// The square of each value: a node with arithmetic of its own.

template <class Items>
struct squared_rows : node_rows<squared_rows<Items>, Items> {
  template <class Others>
  STREW_DETAIL_INLINE static squared_rows<Others> with_children(const Others& items) {
    return {{detail::tuple_of(items)}};
  }

  template <class Lanes, class Ref, class Raw>
  STREW_DETAIL_INLINE auto values(const Ref& ref, const Raw& raw) const {
    const auto value = this->child().template values<Lanes>(ref, raw);
    return multiply(value, value);
  }
};

template <class Items>
struct squared_items : item_node<Items> {
  auto batches(const layout& merged) const {
    return squared_rows<decltype(this->child().batches(merged))>::with_children(this->child().batches(merged));
  }
};

template <class Items>
squared_items<borrowed_t<Items>> squared(const Items& items) {
  return {item_node<borrowed_t<Items>>(detail::borrowed(items))};
}

// The items whose flag is not 0: a node that has entries, and drops items.

template <class Items, class Flags>
struct masked_rows : node_rows<masked_rows<Items, Flags>, Items, Flags> {
  static constexpr bool is_indirect = true;

  template <class OtherItems, class OtherFlags>
  STREW_DETAIL_INLINE static masked_rows<OtherItems, OtherFlags> with_children(const OtherItems& items,
                                                                               const OtherFlags& flags) {
    return {{detail::tuple_of(items, flags)}};
  }

  STREW_DETAIL_INLINE bool keeps(int64_t item) const { return detail::at<1>(this->children)[item] != 0; }
};

template <class Items>
struct masked_items : item_node<Items> {
  static constexpr size_t arrays = Items::arrays + 1;

  array<const int*> flags;
  entry_placement placed{};

  void place(const item_site& site) {
    item_node<Items>::place(site);
    check_item_count("flags", flags.shape.size(), site);
    placed = entry_placement::flat("flags", flags.shape, site.axis);
  }

  void list_inputs(argument_list& inputs) const {
    this->child().list_inputs(inputs);
    inputs.add_ids(detail::footprint_of("flags", flags), placed.shape);
  }

  auto batches(const layout& merged) const {
    auto items = this->child().batches(merged);
    auto entries = placed.batches<entry_kind::ids>(flags.first, merged);
    return masked_rows<decltype(items), decltype(entries)>::with_children(items, entries);
  }
};

template <class Items>
masked_items<borrowed_t<Items>> masked(const Items& items, const view<int>& flags) {
  return {item_node<borrowed_t<Items>>(detail::borrowed(items)), detail::as_input(flags)};
}

// The sum of each row, from [n, d] to [n, 1]: a node that changes the shape.

template <class Items>
struct row_total_rows : uniform_rows<row_total_rows<Items>, float, Items> {
  int64_t width;

  template <class Others>
  STREW_DETAIL_INLINE row_total_rows<Others> with_children(const Others& items) const {
    return {{{detail::tuple_of(items)}}, width};
  }

  template <class Flag>
  STREW_DETAIL_INLINE float look_up(int64_t item, Flag& is_present) const {
    is_present = is_present && this->has(item);
    float total = 0;
    for (int64_t k = 0; is_present && k < width; ++k) total += this->child()[item].template load<one_lane<>>(k);
    return total;
  }
};

template <class Items>
struct row_total_items : item_node<Items> {
  void place(const item_site& site) {
    item_node<Items>::place(site);
    this->shape.extent[1] = 1;
  }

  auto batches(layout merged) const {
    merged.column_axis = 1;
    using rows = row_total_rows<decltype(this->child().batches(merged))>;
    return rows{{{detail::tuple_of(this->child().batches(merged))}}, this->child().shape.extent[1]};
  }
};

template <class Items>
row_total_items<borrowed_t<Items>> row_total(const Items& items) {
  return {item_node<borrowed_t<Items>>(detail::borrowed(items))};
}

}  // namespace strew::detail::example

namespace strew_test {
namespace {

namespace example = strew::detail::example;

// Item i is row i * 3 % 8 of a table, and row 7 is padding. Group g has the items [10 g, 10 g + 10).
// All values are small integers, so that sums are exact in any order.
class new_nodes : public direct_test {
 protected:
  static constexpr int table_rows = 7;
  static constexpr int group_size = 10;
  static constexpr int groups = 5;
  static constexpr int items = groups * group_size;

  static int id(int item) { return item * 3 % 8; }
  static float value(int row, int column) { return static_cast<float>((row * 5 + column * 3) % 11 - 4); }

  template <class F>
  static auto tabulate(int count, F f) {
    std::vector<decltype(f(0))> values(static_cast<std::size_t>(count));
    for (int k = 0; k < count; ++k) values[static_cast<std::size_t>(k)] = f(k);
    return values;
  }

  static buffer<float> table_of(int width) {
    return place(tabulate(table_rows * width, [=](int k) { return value(k / width, k % width); }));
  }

  // The sums of term(item, column) over the items that are not padding.
  template <class Term>
  static floats sums(int width, Term term) {
    return tabulate(groups * width, [=](int k) {
      float sum = 0;
      for (int item = k / width * group_size; item < (k / width + 1) * group_size; ++item)
        sum += id(item) == table_rows ? 0 : term(item, k % width);
      return sum;
    });
  }
};

STREW_FOR_EACH_POLICY(new_nodes);

// The widths reach the kernels for one column, for narrow rows, and for wide rows with and without aligned packs.
constexpr int new_node_widths[] = {1, 3, 16, 37};

TEST_P(new_nodes, compute_and_drop_items) {
  const auto ids = place(tabulate(items, id));
  const auto index = place(tabulate(items, [](int item) { return item / group_size; }));
  const auto flags = place(tabulate(2 * items, [](int k) { return k % 3; }));
  const auto every_other_flag = strew::view(flags.data(), {items}, {2});
  for (const int width : new_node_widths) {
    SCOPED_TRACE(width);
    const auto table = table_of(width);
    const auto rows = strew::gathered(table.view({table_rows, width}), strew::padded(ids.view(), table_rows));
    const auto kept = example::masked(example::squared(rows), every_other_flag);
    const floats expected = sums(width, [](int item, int column) {
      return 2 * item % 3 == 0 ? 0 : value(id(item), column) * value(id(item), column);
    });
    const auto reduced = [&](const auto& by) {
      return result(floats(expected.size(), 9), [&](const auto& policy, const auto& out) {
        strew::reduce(policy, kept, by, out.view({groups, width}));
      });
    };
    EXPECT_EQ(reduced(strew::by_size(group_size)), expected);
    EXPECT_EQ(reduced(strew::by_index(index.view())), expected);
  }
}

TEST_P(new_nodes, change_the_shape_and_broadcast) {
  const auto ids = place(tabulate(items, id));
  for (const int width : new_node_widths) {
    SCOPED_TRACE(width);
    const auto table = table_of(width);
    const auto rows = strew::gathered(table.view({table_rows, width}), strew::padded(ids.view(), table_rows));
    const auto rest = strew::transformed(std::minus<>{}, example::row_total(rows), rows);
    const floats expected = sums(width, [=](int item, int column) {
      float others = 0;
      for (int k = 0; k < width; ++k) others += k == column ? 0 : value(id(item), k);
      return others;
    });
    EXPECT_EQ(result(floats(expected.size(), 9),
                     [&](const auto& policy, const auto& out) {
                       strew::reduce(policy, rest, strew::by_size(group_size), out.view({groups, width}));
                     }),
              expected);
  }
}

}  // namespace
}  // namespace strew_test
