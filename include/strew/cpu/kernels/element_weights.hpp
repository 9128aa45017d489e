// The kernels of a sum whose weights vary along the columns.
//
// A weighted item has one weight for its row, so such a call arrives as a batch for each column. Here those batches
// become columns again, of the product of two arrays.
#pragma once

#include "../../items/lanewise.hpp"
#include "../../items/weighted.hpp"
#include "../items/contiguous_entries.hpp"
#include "../schedule/weight_sets.hpp"
#include "select_reduction.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Whether each column of some items is made of the same column of their arrays.
template <class Items>
inline constexpr bool is_columnwise = false;
template <class T>
inline constexpr bool is_columnwise<strided_batches<T*>> = true;
template <class Table, class Ids>
inline constexpr bool is_columnwise<gathered_rows<Table, Ids>> = is_columnwise<Table>;
template <class Function, class Indices, class... Inputs>
inline constexpr bool is_columnwise<transformed_rows<Function, Indices, Inputs...>> = (is_columnwise<Inputs> && ...);

template <class Items>
inline constexpr bool is_weighted_columnwise = false;
template <class Items, class Weight, class T>
inline constexpr bool is_weighted_columnwise<
    weighted_rows<Items, contiguous_entries<strided_batches<const Weight*>, entry_kind::weights>, T, false>> =
    std::is_floating_point_v<T> && (is_columnwise<Items> && has_vectors<Weight>);
template <class Items, class Weight, class Reader, class T>
inline constexpr bool is_weighted_columnwise<weighted_rows<
    Items, computed_entries<gathered_rows<strided_batches<const Weight*>, graph_entries<id_pointer>>, Reader>, T,
    false>> = std::is_floating_point_v<T> && (is_columnwise<Items> && has_vectors<Weight>);

/// Whether a call's types get these kernels, which add to its compile time.
template <class Items, class Reducer, class... Outputs>
constexpr bool may_weigh_elements() {
  constexpr bool is_sum = std::is_base_of_v<sum_of<float>, Reducer> || std::is_base_of_v<sum_of<double>, Reducer>;
  constexpr bool has_plain_out = sizeof...(Outputs) == 1 && (is_columnwise<Outputs> && ...);
  return is_weighted_columnwise<Items> && is_sum && traits_of<Reducer>::uses_values && has_plain_out &&
         has_vector_form<Reducer> && moves_in_vectors<Items> && (moves_in_vectors<Outputs> && ...);
}

/// Makes the columns of all arrays adjacent.
struct with_unit_columns {
  template <class Rows>
  Rows operator()(const Rows& rows) const {
    if constexpr (Rows::is_leaf) {
      return rows;
    } else {
      return rows.map_children(*this);
    }
  }

  template <class T>
  strided_batches<T*> operator()(strided_batches<T*> array) const {
    array.strides.column = 1;
    return array;
  }
};

/// Weights, stored or looked up, as items.
template <class Entries>
const auto& rows_of_weights(const Entries& weights) {
  if constexpr (Entries::is_leaf) {
    return weights.array;
  } else {
    return weights.child();
  }
}

/// Weighted items as the product of items and weights that both have columns.
template <class Items>
auto weighed_by_element(const Items& items) {
  using T = typename Items::value_type;
  using item = typename plain_t<decltype(items.child())>::value_type;
  const auto& weights = rows_of_weights(items.weights());
  using weight = typename plain_t<decltype(weights)>::value_type;
  using product = elementwise<lanewise_function<T, product_rule>, T, argument_t<item>, argument_t<weight>>;
  return with_unit_columns{}(detail::make_transformed_rows(product{}, items.child(), weights));
}

/// The loops for rows of `width` columns, or null if there are none. Each order of items has two kernels.
template <class Call, item_order Order>
const inner_loops* select_element_weight_loops(int64_t width) {
  return with_best_isa([&](auto isa) -> const inner_loops* {
    using Isa = decltype(isa);
    using lanes = lanes_for<typename Call::reducer_type, Isa, true>;
    using full = vector_lanes<Isa, lanes::count, typename lanes::position>;
    using short_full = short_lanes<Isa, lanes::count, typename lanes::position>;
    constexpr bool has_short_rows = is_tuned<Isa> && Order == item_order::by_ids && lanes::count > 2;
    if (width >= lanes::count) return loops_if<is_tuned<Isa>, Call, Order, false, Isa, full, 0, blocks<8, 2>>;
    if (width < lanes::count / 2) return nullptr;
    return loops_if<has_short_rows, Call, Order, false, Isa, short_full, 1, blocks<1>>;
  });
}

}  // namespace strew::detail::STREW_DETAIL_CPU
